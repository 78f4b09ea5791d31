#include "ir/program/tidy.h"

#include <algorithm>
#include <map>
#include <set>

#include "ir/program/edit.h"
#include "ir/program/sharing.h"

namespace warpsmith::ir {
namespace {

// An element is live if any needed statement reads it, wherever that statement stands.
class Liveness {
 public:
  explicit Liveness(const Program& program) : program_(program) {
    for (size_t known = ~size_t{0}; known != elements_.size() + tiles_.size();) {
      known = elements_.size() + tiles_.size();
      ForEachStatement(program.body, [&](const Statement& statement) {
        if (IsNeeded(statement)) MarkReads(statement);
      });
    }
  }

  bool IsNeeded(const Statement& statement) const {
    const std::vector<TileUse> uses = OwnUses(program_, statement);
    if (!uses.empty() && uses[0].writes) {
      if (tiles_.contains(uses[0].tile)) return true;
    } else if (statement.target() == nullptr && statement.blocks().empty()) {
      return true;
    }
    const auto needed = [&](const Block& block) {
      return std::ranges::any_of(block, [&](const auto& s) { return IsNeeded(s); });
    };
    return WritesLive(statement) || std::ranges::any_of(statement.blocks(), needed);
  }

  bool WritesLive(const Statement& statement) const {
    return std::ranges::any_of(ElementsWritten(program_, statement), [&](int element) {
      return elements_.contains({statement.target()->variable, element});
    });
  }

 private:
  void MarkReads(const Statement& statement) {
    ForEachSource(statement, [&](const Operand& source) {
      for (const int element : ElementsTouched(program_, statement, source))
        elements_.insert({source.variable, element});
    });
    ForEachIndex(statement, [&](const Index& index) { elements_.insert({index.variable, 0}); });
    for (const TileUse& use : OwnUses(program_, statement)) {
      if (!use.writes) tiles_.insert(use.tile);
    }
  }

  const Program& program_;
  std::set<std::pair<int, int>> elements_;
  std::set<int> tiles_;
};

template <typename Visitor>
void ForEachView(Program& program, const Visitor& visit) {
  ForEachStatement(program.body, [&](Statement& statement) {
    ForEachSource(statement, [&](Operand& source) {
      if (!source.is_constant()) visit(statement, source);
    });
    if (Operand* target = statement.target()) visit(statement, *target);
  });
}

// A tensor that some statement needs as one shrinks to the elements in use; any other becomes
// scalars.
void SplitTensors(Program& program) {
  std::set<int> whole;
  std::map<int, std::set<int>> used;
  ForEachView(program, [&](const Statement& statement, const Operand& view) {
    const std::vector<int> elements = ElementsTouched(program, statement, view);
    if (elements.size() > 1 || program.Of(view).role != Variable::kRegister)
      whole.insert(view.variable);
    used[view.variable].insert(elements.begin(), elements.end());
  });
  std::map<std::pair<int, int>, int> scalars;
  ForEachView(program, [&](const Statement& /*statement*/, Operand& view) {
    if (whole.contains(view.variable)) {
      view.start.offset -= *used[view.variable].begin();
    } else if (program.Of(view).size > 1) {
      const auto [scalar, is_new] = scalars.try_emplace({view.variable, view.start.offset});
      if (is_new) scalar->second = program.AddVariable(program.Of(view).type);
      view = {scalar->second};
    } else {
      view = {view.variable};
    }
  });
  for (const int variable : whole)
    program.variables[variable].size = *used[variable].rbegin() - *used[variable].begin() + 1;
}

// Gives new numbers in the order in which they are asked for.
class Renumbering {
 public:
  void Apply(int& number) {
    const auto [entry, is_new] = new_of_old_.try_emplace(number, old_of_new_.size());
    if (is_new) old_of_new_.push_back(number);
    number = entry->second;
  }

  template <typename T>
  std::vector<T> Select(const std::vector<T>& old) const {
    std::vector<T> kept;
    kept.reserve(old_of_new_.size());
    for (const int number : old_of_new_) kept.push_back(old[number]);
    return kept;
  }

 private:
  std::map<int, int> new_of_old_;
  std::vector<int> old_of_new_;
};

void KeepParameters(const std::vector<Variable>& old, const Renumbering& variables,
                    InputSet& inputs) {
  std::vector<std::optional<uint64_t>> by_variable;
  size_t next = 0;
  for (const Variable& variable : old) {
    by_variable.emplace_back();
    if (variable.role == Variable::kParameter) by_variable.back() = inputs.parameters[next++];
  }
  inputs.parameters.clear();
  for (const std::optional<uint64_t>& value : variables.Select(by_variable)) {
    if (value) inputs.parameters.push_back(*value);
  }
}

}  // namespace

void RemoveDeadCode(Program& program) {
  const Liveness liveness(program);
  Rewrite(program.body, [&](Statement statement) {
    if (!liveness.IsNeeded(statement)) return Block{};
    if (auto* loop = statement.As<LoopStmt>(); loop != nullptr && !liveness.WritesLive(statement))
      loop->counter.reset();
    return Block{std::move(statement)};
  });
}

void Compact(Case& test) {
  Program& program = test.program;
  SplitTensors(program);
  Renumbering variables;
  Renumbering tensors;
  Renumbering tiles;
  ForEachStatement(program.body, [&](Statement& statement) {
    ForEachVariable(statement, [&](int& variable) { variables.Apply(variable); });
    if (int* tensor = statement.tensor()) tensors.Apply(*tensor);
    if (int* tile = statement.tile()) tiles.Apply(*tile);
  });
  for (InputSet& inputs : test.inputs) {
    KeepParameters(program.variables, variables, inputs);
    inputs.tensors = tensors.Select(inputs.tensors);
  }
  program.variables = variables.Select(program.variables);
  program.tensors = tensors.Select(program.tensors);
  program.tiles = tiles.Select(program.tiles);
}

}  // namespace warpsmith::ir
