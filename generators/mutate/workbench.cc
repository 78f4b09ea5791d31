#include "generators/mutate/workbench.h"

#include <algorithm>
#include <map>

#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"

namespace warpsmith::generators {
namespace {

constexpr int kMostUniformParameters = 16;

using Sorts = std::vector<std::vector<const ir::Op*>>;

Sorts SortOps(bool by_type) {
  const auto size = [&](ir::Type type) {
    if (!by_type) return 0;
    return IsFloat(type) ? std::max(LaneBits(type), 8) : -std::max(Bits(type), 32);
  };
  std::map<std::tuple<int, int, int>, std::vector<const ir::Op*>> by_key;
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    if (op.generated) by_key[{op.row, size(op.result), size(op.operands[0])}].push_back(&op);
  }
  Sorts sorts;
  sorts.reserve(by_key.size());
  for (auto& [key, ops] : by_key) sorts.push_back(std::move(ops));
  return sorts;
}

// The ops by row, or also by the types for which a row mostly has different instructions.
const Sorts& SortsOfOp(bool by_type) {
  static const std::array<Sorts, 2> sorts = {SortOps(false), SortOps(true)};
  return sorts[by_type ? 1 : 0];
}

// Takes fresh bytes at the end of a record.
ir::Index NewPlace(int& record_bytes) { return {std::exchange(record_bytes, record_bytes + 16)}; }

}  // namespace

std::vector<ir::Statement*> Workbench::Statements() {
  std::vector<ir::Statement*> all;
  ir::ForEachStatement(program_.body, [&](ir::Statement& statement) { all.push_back(&statement); });
  return all;
}

std::optional<int> Workbench::PickStatement(
    const std::function<bool(const ir::Statement&)>& filter) {
  std::map<std::pair<size_t, int>, std::vector<int>> kinds;
  int number = 0;
  for (const ir::Statement* statement : Statements()) {
    int variety = 0;
    if (const ir::Op* op = statement->op()) variety = op->row;
    if (const ir::MemoryAddress* address = statement->address())
      variety = static_cast<int>(address->space);
    if (const auto* one = statement->As<ir::CollectiveStmt>()) variety = one->collective->kind;
    if (filter(*statement)) kinds[{statement->action.index(), variety}].push_back(number);
    ++number;
  }
  if (kinds.empty()) return std::nullopt;
  return random_.Pick(std::next(kinds.begin(), random_.Below(std::ssize(kinds)))->second);
}

const ir::Op* Workbench::PickOp(const std::function<bool(const ir::Op&)>& filter) {
  const Sorts& sorts = SortsOfOp(random_.Percent(60));
  for (int tries = 0; tries < 64; ++tries) {
    const std::vector<const ir::Op*>& sort = random_.Pick(sorts);
    if (IsSlowToCompile(*sort[0]) && random_.Percent(90)) continue;
    for (size_t sample = 0; sample < std::min<size_t>(sort.size(), 5); ++sample) {
      const ir::Op& op = *random_.Pick(sort);
      if (filter(op) && swarm_.Allows(op)) return &op;
    }
  }
  return nullptr;
}

ir::Operand Workbench::ResultOf(const ir::Statement& statement) {
  return {statement.target()->variable, {random_.Pick(ElementsWritten(program_, statement))}};
}

std::optional<ir::Operand> Workbench::ValueBefore(int number, int bits) {
  const std::vector<ir::Statement*> all = Statements();
  std::optional<ir::Operand> value;
  for (int i = number - 1; i >= 0; --i) {
    if (all[i]->target() == nullptr || Bits(TypeOf(*all[i]->target())) != bits) continue;
    value = ResultOf(*all[i]);
    if (random_.Percent(35)) break;
  }
  return value;
}

ir::Operand Workbench::Compute(const ir::Op& op, std::vector<ir::Operand> sources,
                               ir::Block& code) {
  const ir::Operand result{program_.AddVariable(op.result)};
  code.push_back({ir::ApplyStmt{{}, &op, result, std::move(sources)}});
  return result;
}

ir::Operand Workbench::Input(ir::Type type, bool uniform, ir::Block& code) {
  if (type == ir::Type::kPred) {
    const ir::Operand number = Input(ir::Type::kS32, uniform, code);
    return Compute(*ir::OpTable::Get().Find("setp.lt.s32"), {number, ir::Operand::Constant(0)},
                   code);
  }
  if (uniform && Bits(type) >= 16 &&
      std::ranges::count(program_.variables, ir::Variable::kParameter, &ir::Variable::role) <
          kMostUniformParameters) {
    const bool as_it_is = type == ir::Type::kF32 || type == ir::Type::kF64;
    return {program_.AddVariable(as_it_is ? type : ir::UnsignedType(Bits(type)), 1,
                                 ir::Variable::kParameter)};
  }
  const ir::Operand value{program_.AddVariable(type)};
  const ir::MemoryAddress from{uniform ? ir::Space::kUniform : ir::Space::kInput, 0,
                               NewPlace(program_.input_bytes)};
  code.push_back({ir::LoadStmt{{{}, value, from, SizeOf(type)}}});
  return value;
}

ir::Operand Workbench::OperandFor(const ir::Op& op, int position, int before, bool uniform,
                                  ir::Block& code) {
  const ir::Type type = op.operands[position];
  if (position == op.literal_operand) return ir::Operand::Constant(random_.Below(256));
  if (type != ir::Type::kPred && random_.Percent(20))
    return ir::Operand::Constant(EdgeValue(type, random_));
  const std::optional<ir::Operand> earlier =
      uniform || random_.Percent(15) ? std::nullopt : ValueBefore(before, Bits(type));
  return earlier ? *earlier : Input(type, uniform, code);
}

void Workbench::Store(ir::Operand value, ir::Block& code) {
  if (TypeOf(value) == ir::Type::kPred) {
    value = Compute(*ir::OpTable::Get().Find("selp.u32"),
                    {ir::Operand::Constant(1), ir::Operand::Constant(0), value}, code);
  }
  const ir::MemoryAddress to{ir::Space::kOutput, 0, NewPlace(program_.output_bytes)};
  code.push_back({ir::StoreStmt{{{}, value, to, SizeOf(TypeOf(value))}}});
}

bool Workbench::FeedFrom(int number, const ir::Operand& value) {
  const std::vector<ir::Statement*> all = Statements();
  std::vector<ir::Operand*> places;
  for (ir::Statement* user : std::span(all).subspan(number)) {
    if (ir::Guard* condition = user->condition();
        condition != nullptr && TypeOf(value) == ir::Type::kPred)
      places.push_back(&condition->predicate);
    const ir::Op* op = user->op();
    for (int i = 0; op != nullptr && i < op->arity(); ++i) {
      if (i != op->literal_operand && Bits(op->operands[i]) == Bits(TypeOf(value)))
        places.push_back(&user->sources()[i]);
    }
  }
  if (places.empty()) return false;
  *random_.Pick(places) = value;
  return true;
}

void Workbench::Replace(int number, ir::Block code) {
  program_ = ir::Replaced({.program = std::move(program_)}, number, std::move(code)).program;
}

}  // namespace warpsmith::generators
