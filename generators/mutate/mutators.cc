// The ways to change a program.

#include <algorithm>

#include "generators/mutate/workbench.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "ir/program/style.h"
#include "ir/program/tidy.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

bool IsOutput(const ir::Statement& statement) { return statement.Addresses(ir::Space::kOutput); }
bool IsInput(const ir::Statement& statement) { return statement.Addresses(ir::Space::kInput); }
bool HasOp(const ir::Statement& statement) { return statement.Is<ir::ApplyStmt>(); }
bool HasOpOrIsOutput(const ir::Statement& statement) {
  return HasOp(statement) || IsOutput(statement);
}
bool HasResult(const ir::Statement& statement) {
  return statement.target() != nullptr && statement.blocks().empty();
}

// What gives the one register of `load` that value instead.
ir::ApplyStmt MoveInstead(const Workbench& bench, const ir::LoadStmt& load,
                          const ir::Operand& value) {
  return MoveOf(bench.TypeOf(load.registers), {load.registers.variable, load.registers.start},
                value);
}

bool Takes(const ir::Op& op, int position, int bits) {
  return position != op.literal_operand && Bits(op.operands[position]) == bits;
}

// These add a statement that takes `value`, which becomes its result, and say whether they could.
bool AddOp(Workbench& bench, int before, bool uniform, ir::Operand& value, ir::Block& code) {
  int position = 0;
  const ir::Op* op = bench.PickOp([&](const ir::Op& one) {
    position = bench.random().Below(one.arity());
    return Takes(one, position, Bits(bench.TypeOf(value)));
  });
  if (op == nullptr) return false;
  const int style = bench.random().Below(ir::kCommonStyles);
  std::vector<ir::Operand> sources(op->arity(), value);
  for (int i = 0; i < op->arity(); ++i) {
    if (i != position) sources[i] = bench.OperandFor(*op, i, before, uniform, code);
  }
  value = bench.Compute(*op, std::move(sources), code);
  code.back().style = style;
  return true;
}

// Machine code needs no instruction for this, so ops of different widths come to meet.
void AddRepacking(Workbench& bench, int before, ir::Operand& value, ir::Block& code) {
  const int bits = Bits(bench.TypeOf(value));
  const bool splits = bits == 64 || (bits == 32 && bench.random().Percent(40));
  const ir::Op* op = ir::OpTable::Get().Find(
      splits ? Cat("unpack.", bench.random().Pick({"lo", "hi"}), ".b", bits / 2, ".b", bits)
             : Cat("pack.b", 2 * bits, ".b", bits));
  if (op == nullptr) return;
  std::vector<ir::Operand> sources = {value};
  if (!splits) sources.push_back(bench.OperandFor(*op, 1, before, false, code));
  value = bench.Compute(*op, std::move(sources), code);
}

bool AddCollective(Workbench& bench, ir::Operand& value, ir::Block& code) {
  Random& random = bench.random();
  std::vector<const ir::Collective*> fitting;
  for (const ir::Collective& one : ir::AllCollectives()) {
    if (one.takes_mask() && Bits(one.instruction.operands[0].type) == Bits(bench.TypeOf(value)))
      fitting.push_back(&one);
  }
  if (fitting.empty() || IsFloat(bench.TypeOf(value))) return false;
  const ir::Collective* collective = random.Pick(fitting);
  ir::CollectiveStmt share{.collective = collective, .sources = {value}};
  if (collective->kind == ir::Collective::kShuffle)
    share.sources.push_back(ir::Operand::Constant(random.Below(ir::kWarpSize)));
  share.target = value = {bench.program().AddVariable(collective->instruction.result.type)};
  code.push_back({std::move(share)});
  return true;
}

// Keeps only what computes one output, and gives an element of that. Nothing if that needs a tile
// or a tensor.
std::optional<ir::Operand> KeepOneOutput(ir::Program& program, Random& random) {
  std::vector<const ir::Statement*> outputs = AllStatements(program);
  std::erase_if(outputs, [](const ir::Statement* one) { return !IsOutput(*one); });
  if (outputs.empty()) return std::nullopt;
  const ir::Statement* kept = random.Pick(outputs);
  ir::ForEachStatement(program.body, [&](ir::Statement& statement) {
    const bool has_effect =
        IsOutput(statement) ||
        statement.Is<ir::ExitStmt, ir::AtomicStmt, ir::TmaStoreStmt, ir::TmaPrefetchStmt>();
    // An empty loop is dead code.
    if (has_effect && &statement != kept) statement = {ir::LoopStmt{}};
  });
  const ir::Operand value{kept->sources()[0].variable, {kept->sources()[0].start.offset}};
  RemoveDeadCode(program);
  if (ir::AnyStatement(program.body, [](const ir::Statement& one) {
        return one.tile() != nullptr || one.tensor() != nullptr;
      }))
    return std::nullopt;
  return value;
}

// Gives the donor variables and bytes of its own in the host.
void MoveIn(ir::Program& donor, ir::Program& host) {
  const int first = static_cast<int>(host.variables.size());
  ir::ForEachStatement(donor.body, [&](ir::Statement& statement) {
    ForEachVariable(statement, [&](int& variable) { variable += first; });
    if (auto* access = statement.As<ir::AccessStmt>())
      access->address.at.offset += IsOutput(statement) ? host.output_bytes : host.input_bytes;
  });
  std::ranges::copy(donor.variables, std::back_inserter(host.variables));
  host.input_bytes += donor.input_bytes;
  host.output_bytes += donor.output_bytes;
}

// The mutators below fill `code` with what takes the place of `statement`, which has that `number`.

// A chain of new ops takes its result, and feeds a later op or the output.
bool Lengthen(Workbench& bench, int number, ir::Statement statement, ir::Block& code) {
  Random& random = bench.random();
  code.push_back(std::move(statement));
  const bool uniform = random.Percent(35);
  ir::Operand value = bench.ResultOf(code[0]);
  if (uniform && random.Percent(50)) value = bench.Input(bench.TypeOf(value), true, code);
  for (int length = random.Between(1, 6); length > 0; --length) {
    if (random.Percent(45)) AddRepacking(bench, number, value, code);
    const bool shares = random.Percent(20) && AddCollective(bench, value, code);
    if (!shares && !AddOp(bench, number, uniform, value, code)) return false;
  }
  if (random.Percent(30) || !bench.FeedFrom(number + 1, value)) bench.Store(value, code);
  return true;
}

// Another op, of any row, with the same widths.
bool SwapOp(Workbench& bench, int number, ir::Statement statement, ir::Block& code) {
  ir::ApplyStmt& apply = *statement.As<ir::ApplyStmt>();
  const ir::Op& old = *apply.op;
  const ir::Op* op = bench.PickOp([&](const ir::Op& one) {
    return Bits(one.result) == Bits(old.result) && Takes(one, 0, Bits(old.operands[0]));
  });
  if (op == nullptr) return false;
  apply.op = op;
  apply.sources.resize(op->arity());
  for (int i = 0; i < op->arity(); ++i) {
    if (i >= old.arity() || !Takes(*op, i, Bits(old.operands[i])))
      apply.sources[i] = bench.OperandFor(*op, i, number, false, code);
  }
  // A variable's type says whether it may hold a NaN, and so which uses of it are open.
  if (!Accepts(op->result, bench.TypeOf(apply.target)) && IsFloat(op->result)) {
    if (!apply.shape.empty()) return false;
    const ir::Operand result{bench.program().AddVariable(op->result)};
    const ir::Operand target = std::exchange(apply.target, result);
    code.push_back(statement);
    statement = {MoveOf(bench.TypeOf(target), target, result), statement.guard};
  }
  code.push_back(std::move(statement));
  return true;
}

// An operand becomes another value, or a constant.
bool Rewire(Workbench& bench, int number, ir::Statement statement, ir::Block& code) {
  ir::ApplyStmt& apply = *statement.As<ir::ApplyStmt>();
  const int position = bench.random().Below(apply.op->arity());
  apply.sources[position] =
      bench.OperandFor(*apply.op, position, number, bench.random().Percent(20), code);
  code.push_back(std::move(statement));
  return true;
}

// A load gives all threads one value.
bool MakeUniform(Workbench& bench, int /*number*/, ir::Statement statement, ir::Block& code) {
  ir::LoadStmt& load = *statement.As<ir::LoadStmt>();
  if (load.elements() > 1) {
    load.address.space = ir::Space::kUniform;
  } else {
    const ir::Operand value = bench.Input(bench.TypeOf(load.registers), true, code);
    statement = {MoveInstead(bench, load, value), statement.guard};
  }
  code.push_back(std::move(statement));
  return true;
}

// It gets a guard, a branch or a loop, or loses its guard.
bool Enclose(Workbench& bench, int number, ir::Statement statement, ir::Block& code) {
  Random& random = bench.random();
  const std::optional<ir::Operand> earlier = bench.ValueBefore(number, 1);
  const ir::Operand predicate =
      earlier ? *earlier : bench.Input(ir::Type::kPred, random.Percent(30), code);
  const ir::Guard guard{predicate, random.Percent(35)};
  if (statement.guard || random.Percent(50)) {
    statement.guard = statement.guard ? std::nullopt : std::optional(guard);
    code.push_back(std::move(statement));
  } else if (random.Percent(70)) {
    code.push_back({ir::IfStmt{guard, {ir::Block{std::move(statement)}, {}}}});
  } else {
    const int trips = bench.Input(ir::Type::kU32, random.Percent(50), code).variable;
    code.push_back({ir::LoopStmt{{1, trips, 3, 1}, {std::move(statement)}}});
  }
  return true;
}

}  // namespace

bool ApplyAnyMutator(Workbench& bench) {
  const auto apply = [&](auto* mutator, auto* suits) {
    const std::optional<int> number = bench.PickStatement(suits);
    ir::Block code;
    if (!number || !mutator(bench, *number, *bench.Statements()[*number], code)) return false;
    bench.Replace(*number, std::move(code));
    return true;
  };
  const int choice = bench.random().Below(12);
  if (choice < 4) return apply(Lengthen, HasResult);
  if (choice < 7) return apply(SwapOp, HasOp);
  if (choice < 9) return apply(Rewire, HasOp);
  if (choice < 10) return apply(MakeUniform, IsInput);
  return choice < 11 ? apply(Enclose, HasOpOrIsOutput) : Prune(bench);
}

bool Prune(Workbench& bench) {
  const std::optional<int> number = bench.PickStatement(IsOutput);
  if (!number) return false;
  bench.Replace(*number, {});
  RemoveDeadCode(bench.program());
  return ir::AnyStatement(bench.program().body, IsOutput);
}

bool Graft(Workbench& bench, ir::Program donor) {
  Random& random = bench.random();
  ir::Program& host = bench.program();
  std::optional<ir::Operand> value = KeepOneOutput(donor, random);
  const std::optional<int> number = bench.PickStatement(HasResult);
  if (!value || !number) return false;
  value->variable += static_cast<int>(host.variables.size());
  MoveIn(donor, host);
  ir::ForEachStatement(donor.body, [&](ir::Statement& statement) {
    const auto* load = statement.As<ir::LoadStmt>();
    if (load == nullptr || load->elements() > 1 || random.Percent(30)) return;
    const int bits = Bits(bench.TypeOf(load->registers));
    if (const std::optional<ir::Operand> own = bench.ValueBefore(*number + 1, bits))
      statement = {MoveInstead(bench, *load, *own)};
  });
  bench.FeedFrom(*number + 1, *value);
  donor.body.insert(donor.body.begin(), *bench.Statements()[*number]);
  bench.Replace(*number, std::move(donor.body));
  return true;
}

}  // namespace warpsmith::generators
