// Passes that cut data flow short, and that simplify ops and operands.

#include <algorithm>

#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "oracles/judge/subject.h"
#include "triage/reduce/passes.h"

namespace warpsmith::triage {
namespace {

bool ComputesData(const ir::Program& program, const ir::Statement& statement) {
  const ir::Operand* target = statement.target();
  return target != nullptr && statement.blocks().empty() && statement.shape().size() <= 1 &&
         program.Of(*target).type != ir::Type::kPred &&
         (statement.elements() == 1 || !target->strides.empty());
}

bool ComputesPredicate(const ir::Program& program, const ir::Statement& statement) {
  const ir::Operand* target = statement.target();
  return target != nullptr && program.Of(*target).type == ir::Type::kPred &&
         program.Of(*target).size == 1;
}

// A statement that turns the predicate of another into 1 or 0, in a new variable of the program.
ir::Statement SelectionOf(const ir::Statement& statement, ir::Program& program) {
  return {ir::ApplyStmt{
      {},
      ir::OpTable::Get().Find("selp.b32"),
      {program.AddVariable(ir::Type::kU32)},
      {ir::Operand::Constant(1), ir::Operand::Constant(0), {statement.target()->variable}}}};
}

// A load or store of what `statement` wrote, just past the end of a record.
ir::AccessStmt AccessOfTarget(const ir::Program& program, const ir::Statement& statement,
                              ir::Space space) {
  const int offset = space == ir::Space::kOutput ? program.output_bytes : program.input_bytes;
  const ir::Operand& target = *statement.target();
  ir::AccessStmt access{
      statement.shape(), target, {space, 0, {offset}}, SizeOf(program.Of(target).type)};
  // A collective has no shape, yet may write several elements.
  const auto* one = statement.As<ir::CollectiveStmt>();
  if (one != nullptr && one->collective->instruction.result.count > 1)
    access.shape = {one->collective->instruction.result.count};
  if (access.shape.empty()) access.registers.strides.clear();
  return access;
}

// Makes room for that store, which it has already, and drops all other outputs.
ir::Case StoringOnly(ir::Case test, const ir::StoreStmt& store) {
  test.program.output_bytes +=
      RoundUp(test.program.AccessBytes(store), test.program.OutputAlignment());
  ir::Rewrite(test.program.body, [&](ir::Statement other) {
    const bool drop = other.Is<ir::TmaStoreStmt>() || other.Addresses(ir::Space::kTensor) ||
                      (other.Addresses(ir::Space::kOutput) && other != ir::Statement{store});
    return drop ? ir::Block{} : ir::Block{std::move(other)};
  });
  return test;
}

// What statement `number` leaves in its target, for each input set and thread. Empty on an error.
std::vector<std::vector<Bytes>> ValuesAfter(const ir::Case& test, size_t number,
                                            const ir::Statement& statement) {
  const ir::StoreStmt store{AccessOfTarget(test.program, statement, ir::Space::kOutput)};
  const int bytes = test.program.AccessBytes(store);
  ir::Case probe = Replaced(test, number, {statement, {store}});
  probe.program.output_bytes += RoundUp(bytes, test.program.OutputAlignment());
  std::vector<std::vector<Bytes>> values;
  for (const oracles::Buffers& buffers :
       oracles::ExpectedResults(probe).value_or(std::vector<oracles::Buffers>{})) {
    values.emplace_back();
    for (int thread = 0; thread < test.program.all_threads(); ++thread) {
      values.back().push_back(oracles::BitsOf(
          std::span(buffers[0])
              .subspan((thread * probe.program.output_bytes) + store.address.at.offset, bytes)));
    }
  }
  return values;
}

std::optional<ir::Case> WithConstant(const ir::Case& test, size_t number,
                                     const ir::Statement& statement) {
  const std::vector<std::vector<Bytes>> values = ValuesAfter(test, number, statement);
  if (values.empty()) return std::nullopt;
  const ir::Operand& target = *statement.target();
  const ir::Operand constant = ir::Operand::Constant(ReadLittleEndian(values[0].back()));
  const ir::ApplyStmt copy{
      {}, &ir::OpTable::Get().Move(test.program.Of(target).type), target, {constant}};
  return Replaced(test, number, {ir::Statement{copy}});
}

// Makes every read of the scalar `from` read `to`.
void Substitute(ir::Program& program, int from, const ir::Operand& to) {
  ir::ForEachStatement(program.body, [&](ir::Statement& statement) {
    ForEachSource(statement, [&](ir::Operand& source) {
      if (source.variable == from &&
          (!to.is_constant() || (statement.Is<ir::ApplyStmt>() && !statement.guard)))
        source = to;
    });
    if (to.is_constant() || program.Of(to).size > 1) return;
    ForEachIndex(statement, [&](ir::Index& index) {
      if (index.variable == from) index.variable = to.variable;
    });
  });
}

// Makes every read and write of `from` one of `to`.
void Merge(ir::Program& program, int from, int to) {
  Substitute(program, from, {to});
  ir::ForEachStatement(program.body, [&](ir::Statement& statement) {
    ir::Operand* target = statement.target();
    if (target != nullptr && target->variable == from) target->variable = to;
  });
}

void AddOperandVariants(const ir::Case& test, size_t number, const ir::Statement& apply,
                        LazyCandidates& candidates) {
  for (int i = 0; i < apply.op()->arity(); ++i) {
    const ir::Operand& source = apply.sources()[i];
    std::vector<ir::Operand> simpler = {ir::Operand::Constant(0), ir::Operand::Constant(1)};
    for (int other = 0; other < apply.op()->arity() && !source.is_constant(); ++other) {
      if (other != i && !apply.sources()[other].is_constant())
        simpler.push_back(apply.sources()[other]);
    }
    for (const ir::Operand& operand : simpler) {
      ir::Statement changed = apply;
      changed.sources()[i] = operand;
      candidates.push_back(LazilyReplaced(test, number, {changed}));
    }
  }
}

void AddIndexVariants(const ir::Case& test, size_t number, const ir::Statement& statement,
                      LazyCandidates& candidates) {
  ir::Statement changed = statement;
  ForEachIndex(changed, [&](ir::Index& index) {
    const ir::Index dynamic = index;
    for (int choice = 0; dynamic.dynamic() && choice < std::min(dynamic.count, 8); ++choice) {
      index = {dynamic.offset + (choice * dynamic.step)};
      candidates.push_back(LazilyReplaced(test, number, {changed}));
    }
    index = dynamic;
  });
}

std::optional<ir::Case> WithLoadedPredicate(ir::Case test, size_t number) {
  const ir::Statement statement = *AllStatements(test.program)[number];
  const ir::Statement select = SelectionOf(statement, test.program);
  const ir::Statement compare{ir::ApplyStmt{{},
                                            ir::OpTable::Get().Find("setp.ne.u32"),
                                            {statement.target()->variable},
                                            {*select.target(), ir::Operand::Constant(0)}}};
  const std::optional<ir::Case> loaded =
      WithLoad(Replaced(std::move(test), number, {statement, select, compare}), number + 1);
  return loaded ? std::optional(Replaced(*loaded, number, {})) : std::nullopt;
}

}  // namespace

std::optional<ir::Case> WithLoad(const ir::Case& test, size_t number) {
  const ir::Statement& statement = *AllStatements(test.program)[number];
  if (ComputesPredicate(test.program, statement)) return WithLoadedPredicate(test, number);
  if (!ComputesData(test.program, statement)) return std::nullopt;
  const std::vector<std::vector<Bytes>> values = ValuesAfter(test, number, statement);
  if (values.empty()) return std::nullopt;
  const ir::LoadStmt load{AccessOfTarget(test.program, statement, ir::Space::kInput)};
  ir::Case loaded = Replaced(test, number, {ir::Statement{load}});
  loaded.program.input_bytes += RoundUp(test.program.AccessBytes(load), 16);
  for (size_t set = 0; set < values.size(); ++set) {
    for (int thread = 0; thread < test.program.all_threads(); ++thread) {
      Bytes& record = loaded.inputs[set].records[thread];
      std::ranges::copy(values[set][thread], std::back_inserter(record));
      record.resize(loaded.program.input_bytes);
    }
  }
  return loaded;
}

LazyCandidates StoreEarlierValue(const ir::Case& test) {
  LazyCandidates candidates;
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    const ir::Statement& statement = *statements[number];
    if (!ComputesData(test.program, statement) || statement.Is<ir::LoadStmt>()) continue;
    const ir::StoreStmt store{AccessOfTarget(test.program, statement, ir::Space::kOutput)};
    // Right after the statement, and then at the end, past any join.
    for (const bool at_end : {false, true}) {
      candidates.emplace_back([=, &test, &statement] {
        ir::Case shorter = at_end ? test : Replaced(test, number, {statement, {store}});
        if (at_end) shorter.program.body.push_back({store});
        return StoringOnly(std::move(shorter), store);
      });
      if (std::ranges::any_of(test.program.body,
                              [&](const ir::Statement& top) { return &top == &statement; }))
        break;
    }
  }
  return candidates;
}

// Through a selp, so that all that used the predicate can go.
LazyCandidates StoreEarlierPredicate(const ir::Case& test) {
  LazyCandidates candidates;
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    const ir::Statement& statement = *statements[number];
    if (!ComputesPredicate(test.program, statement)) continue;
    candidates.emplace_back([number, &test, &statement] {
      ir::Case wider = test;
      const ir::Statement select = SelectionOf(statement, wider.program);
      const ir::StoreStmt store{AccessOfTarget(wider.program, select, ir::Space::kOutput)};
      return StoringOnly(Replaced(wider, number, {statement, select, {store}}), store);
    });
  }
  return candidates;
}

// Feeds in the very value that a statement had, as an input or a constant, so that all that led
// to it can go.
LazyCandidates LoadInsteadOfComputing(const ir::Case& test) {
  LazyCandidates candidates;
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = statements.size(); number-- > 0;) {
    const ir::Statement* statement = statements[number];
    if (!ComputesData(test.program, *statement)) continue;
    if (test.program.Of(*statement->target()).size == 1)
      candidates.emplace_back([=, &test] { return WithConstant(test, number, *statement); });
    candidates.emplace_back([=, &test] { return WithLoad(test, number); });
  }
  return candidates;
}

LazyCandidates BypassOps(const ir::Case& test) {
  LazyCandidates candidates;
  const ir::Program& program = test.program;
  const std::vector<const ir::Statement*> statements = AllStatements(program);
  for (size_t number = statements.size(); number-- > 0;) {
    const ir::Statement& statement = *statements[number];
    const ir::Operand* written = statement.target();
    if (written == nullptr) continue;
    const ir::Variable& target = program.Of(*written);
    for (const ir::Operand& source : statement.sources()) {
      if (source.is_constant() ? statement.op() == nullptr || statement.op()->mnemonic != "mov"
                               : Bits(program.Of(source).type) != Bits(target.type))
        continue;
      if (target.size == 1 && statement.elements() == 1) {
        candidates.emplace_back([=, &test, &statement] {
          ir::Case without = Replaced(test, number, {});
          Substitute(without.program, written->variable, ElementOf(source, statement.shape(), 0));
          return without;
        });
        if (!source.is_constant() && program.Of(source).size == 1) {
          candidates.emplace_back([=, &test] {
            ir::Case without = Replaced(test, number, {});
            Merge(without.program, source.variable, written->variable);
            return without;
          });
        }
      }
      const ir::ApplyStmt copy{
          statement.shape(), &ir::OpTable::Get().Move(target.type), *written, {source}};
      candidates.push_back(LazilyReplaced(test, number, {ir::Statement{copy, statement.guard}}));
    }
  }
  return candidates;
}

LazyCandidates SimplifyOperands(const ir::Case& test) {
  LazyCandidates candidates;
  const ir::Program& program = test.program;
  const std::vector<const ir::Statement*> statements = AllStatements(program);
  for (size_t number = statements.size(); number-- > 0;) {
    AddIndexVariants(test, number, *statements[number], candidates);
    if (statements[number]->Is<ir::ApplyStmt>())
      AddOperandVariants(test, number, *statements[number], candidates);
  }
  // One scalar may serve for two.
  for (int later = 0; later < std::ssize(program.variables) && statements.size() <= 16; ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      const ir::Variable& a = program.variables[earlier];
      const ir::Variable& b = program.variables[later];
      if (a.size > 1 || b.size > 1 || Bits(a.type) != Bits(b.type)) continue;
      candidates.push_back(
          LazilyEdited(test, [=](ir::Case& one) { Substitute(one.program, later, {earlier}); }));
    }
  }
  return candidates;
}

// Tries the earlier forms of each op's row, so that variants of one bug reduce to one form.
LazyCandidates SimplifyOps(const ir::Case& test) {
  constexpr int kMostForms = 6;
  const auto same_width = [](ir::Type a, ir::Type b) { return Bits(a) == Bits(b); };
  LazyCandidates candidates;
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    ir::Statement changed = *statements[number];
    auto* apply = changed.As<ir::ApplyStmt>();
    if (apply == nullptr) continue;
    const ir::Op& op = *apply->op;
    int tried = 0;
    for (const ir::Op& other : ir::OpTable::Get().InRow(op.row)) {
      if (&other == &op || tried == kMostForms) break;
      if (!same_width(op.result, other.result) ||
          !std::ranges::equal(op.operands, other.operands, same_width))
        continue;
      apply->op = &other;
      candidates.push_back(LazilyReplaced(test, number, {changed}));
      ++tried;
    }
  }
  return candidates;
}

}  // namespace warpsmith::triage
