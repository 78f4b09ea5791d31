// Passes that cut data flow short, and that simplify ops and operands.

#include <algorithm>

#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "oracles/judge/subject.h"
#include "triage/reduce/passes.h"

namespace warpsmith {
namespace {

bool ComputesData(const Program& program, const Statement& statement) {
  return statement.has_target() && statement.blocks.empty() && statement.shape.size() <= 1 &&
         program.Of(statement.target).type != Type::kPred &&
         (statement.elements() == 1 || !statement.target.strides.empty());
}

// A collective has no shape, yet may write several elements.
std::vector<int> ShapeOfTarget(const Statement& statement) {
  const int count =
      statement.collective != nullptr ? statement.collective->instruction.result.count : 1;
  return count > 1 ? std::vector{count} : statement.shape;
}

// A load or store of what `statement` wrote, at `offset` in a record.
Statement AccessOfTarget(const Program& program, const Statement& statement, Statement::Kind kind,
                         int offset) {
  Statement access{.kind = kind,
                   .shape = ShapeOfTarget(statement),
                   .index = {offset},
                   .width = SizeOf(program.Of(statement.target).type)};
  Operand view = statement.target;
  if (access.shape.empty()) view.strides.clear();
  if (kind == Statement::kLoad) {
    access.target = view;
  } else {
    access.sources = {view};
    access.space = Space::kOutput;
  }
  return access;
}

// What statement `number` leaves in its target, for each input set and thread. Empty on an error.
std::vector<std::vector<Bytes>> ValuesAfter(const Case& test, size_t number,
                                            const Statement& statement) {
  const Statement store =
      AccessOfTarget(test.program, statement, Statement::kStore, test.program.output_bytes);
  const int bytes = test.program.AccessBytes(store);
  Case probe = Replaced(test, number, {statement, store});
  probe.program.output_bytes += RoundUp(bytes, 16);
  std::vector<std::vector<Bytes>> values;
  for (const Buffers& buffers : ExpectedResults(probe).value_or(std::vector<Buffers>{})) {
    values.emplace_back();
    for (int thread = 0; thread < test.program.all_threads(); ++thread) {
      values.back().push_back(
          BitsOf(std::span(buffers[0])
                     .subspan((thread * probe.program.output_bytes) + store.index.offset, bytes)));
    }
  }
  return values;
}

// Makes every read of the scalar `from` read `to`.
void Substitute(Program& program, int from, const Operand& to) {
  ForEachStatement(program.body, [&](Statement& statement) {
    ForEachSource(statement, [&](Operand& source) {
      if (source.variable == from &&
          (!to.is_constant() || (statement.kind == Statement::kApply && !statement.guard)))
        source = to;
    });
    if (to.is_constant() || program.Of(to).size > 1) return;
    ForEachIndex(statement, [&](Index& index) {
      if (index.variable == from) index.variable = to.variable;
    });
  });
}

// Makes every read and write of `from` one of `to`.
void Merge(Program& program, int from, int to) {
  Substitute(program, from, {to});
  ForEachStatement(program.body, [&](Statement& statement) {
    if (statement.target.variable == from) statement.target.variable = to;
  });
}

void AddOperandVariants(const Case& test, size_t number, const Statement& apply,
                        Candidates& candidates) {
  for (int i = 0; i < apply.op->arity(); ++i) {
    const Operand& source = apply.sources[i];
    std::vector<Operand> simpler = {Operand::Constant(0), Operand::Constant(1)};
    for (int other = 0; other < apply.op->arity() && !source.is_constant(); ++other) {
      if (other != i && !apply.sources[other].is_constant())
        simpler.push_back(apply.sources[other]);
    }
    for (const Operand& operand : simpler) {
      Statement changed = apply;
      changed.sources[i] = operand;
      candidates.push_back(Replaced(test, number, {changed}));
    }
  }
}

void AddIndexVariants(const Case& test, size_t number, const Statement& statement,
                      Candidates& candidates) {
  Statement changed = statement;
  ForEachIndex(changed, [&](Index& index) {
    const Index dynamic = index;
    for (int choice = 0; dynamic.dynamic() && choice < std::min(dynamic.count, 8); ++choice) {
      index = {dynamic.offset + (choice * dynamic.step)};
      candidates.push_back(Replaced(test, number, {changed}));
    }
    index = dynamic;
  });
}

}  // namespace

Candidates StoreEarlierValue(const Case& test) {
  Candidates candidates;
  const std::vector<const Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    const Statement& statement = *statements[number];
    if (!ComputesData(test.program, statement) || statement.kind == Statement::kLoad) continue;
    const Statement store =
        AccessOfTarget(test.program, statement, Statement::kStore, test.program.output_bytes);
    // Right after the statement, and then at the end, past any join.
    for (const bool at_end : {false, true}) {
      Case& shorter =
          candidates.emplace_back(at_end ? test : Replaced(test, number, {statement, store}));
      if (at_end) shorter.program.body.push_back(store);
      shorter.program.output_bytes += RoundUp(test.program.AccessBytes(store), 16);
      Rewrite(shorter.program.body, [&](Statement other) {
        const bool drop = other.kind == Statement::kTmaStore || other.space == Space::kTensor ||
                          (other.space == Space::kOutput && other != store);
        return drop ? Block{} : Block{std::move(other)};
      });
      if (std::ranges::any_of(test.program.body,
                              [&](const Statement& top) { return &top == &statement; }))
        break;
    }
  }
  return candidates;
}

// Feeds in the very value that a statement had, as an input or a constant, so that all that led
// to it can go.
Candidates LoadInsteadOfComputing(const Case& test) {
  Candidates candidates;
  const std::vector<const Statement*> statements = AllStatements(test.program);
  for (size_t number = statements.size(); number-- > 0;) {
    const Statement& statement = *statements[number];
    if (!ComputesData(test.program, statement)) continue;
    const std::vector<std::vector<Bytes>> values = ValuesAfter(test, number, statement);
    if (values.empty()) continue;
    const Statement load =
        AccessOfTarget(test.program, statement, Statement::kLoad, test.program.input_bytes);
    Case& loaded = candidates.emplace_back(Replaced(test, number, {load}));
    loaded.program.input_bytes += RoundUp(test.program.AccessBytes(load), 16);
    for (size_t set = 0; set < values.size(); ++set) {
      for (int thread = 0; thread < test.program.all_threads(); ++thread) {
        Bytes& record = loaded.inputs[set].records[thread];
        std::ranges::copy(values[set][thread], std::back_inserter(record));
        record.resize(loaded.program.input_bytes);
      }
    }
    if (test.program.Of(statement.target).size > 1) continue;
    const Operand constant = Operand::Constant(ReadLittleEndian(values[0].back()));
    const Statement copy{.op = &OpTable::Get().Move(test.program.Of(statement.target).type),
                         .target = statement.target,
                         .sources = {constant}};
    candidates.push_back(Replaced(test, number, {copy}));
  }
  return candidates;
}

Candidates BypassOps(const Case& test) {
  Candidates candidates;
  const Program& program = test.program;
  const std::vector<const Statement*> statements = AllStatements(program);
  for (size_t number = statements.size(); number-- > 0;) {
    const Statement& statement = *statements[number];
    if (!statement.has_target()) continue;
    const Variable& target = program.Of(statement.target);
    const Op* copy = &OpTable::Get().Move(target.type);
    for (const Operand& source : statement.sources) {
      if (source.is_constant() ? statement.op == nullptr || statement.op->mnemonic != "mov"
                               : Bits(program.Of(source).type) != Bits(target.type))
        continue;
      if (target.size == 1 && statement.elements() == 1) {
        Substitute(candidates.emplace_back(Replaced(test, number, {})).program,
                   statement.target.variable, ElementOf(source, statement.shape, 0));
        if (!source.is_constant() && program.Of(source).size == 1) {
          Merge(candidates.emplace_back(Replaced(test, number, {})).program, source.variable,
                statement.target.variable);
        }
      }
      candidates.push_back(Replaced(test, number,
                                    {{.guard = statement.guard,
                                      .shape = statement.shape,
                                      .op = copy,
                                      .target = statement.target,
                                      .sources = {source}}}));
    }
  }
  return candidates;
}

Candidates SimplifyOperands(const Case& test) {
  Candidates candidates;
  const Program& program = test.program;
  const std::vector<const Statement*> statements = AllStatements(program);
  for (size_t number = statements.size(); number-- > 0;) {
    AddIndexVariants(test, number, *statements[number], candidates);
    if (statements[number]->kind == Statement::kApply)
      AddOperandVariants(test, number, *statements[number], candidates);
  }
  // One scalar may serve for two.
  for (int later = 0; later < std::ssize(program.variables) && statements.size() <= 16; ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      const Variable& a = program.variables[earlier];
      const Variable& b = program.variables[later];
      if (a.size == 1 && b.size == 1 && Bits(a.type) == Bits(b.type))
        Substitute(candidates.emplace_back(test).program, later, {earlier});
    }
  }
  return candidates;
}

// Tries the earlier forms of each op's row, so that variants of one bug reduce to one form.
Candidates SimplifyOps(const Case& test) {
  constexpr int kMostForms = 6;
  const auto same_width = [](Type a, Type b) { return Bits(a) == Bits(b); };
  Candidates candidates;
  const std::vector<const Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    Statement changed = *statements[number];
    if (changed.kind != Statement::kApply) continue;
    const Op& op = *changed.op;
    int tried = 0;
    for (const Op& other : OpTable::Get().InRow(op.row)) {
      if (&other == &op || tried == kMostForms) break;
      if (!same_width(op.result, other.result) ||
          !std::ranges::equal(op.operands, other.operands, same_width))
        continue;
      changed.op = &other;
      candidates.push_back(Replaced(test, number, {changed}));
      ++tried;
    }
  }
  return candidates;
}

}  // namespace warpsmith
