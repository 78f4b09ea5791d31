#include "generators/mutate/workbench.h"

#include <algorithm>
#include <map>

#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"

namespace warpsmith {
namespace {

constexpr int kMostUniformParameters = 16;

using Sorts = std::vector<std::vector<const Op*>>;

Sorts SortOps(bool by_type) {
  const auto size = [&](Type type) {
    if (!by_type) return 0;
    return IsFloat(type) ? std::max(LaneBits(type), 8) : -std::max(Bits(type), 32);
  };
  std::map<std::tuple<int, int, int>, std::vector<const Op*>> by_key;
  for (const Op& op : OpTable::Get().all()) {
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
Index NewPlace(int& record_bytes) { return {std::exchange(record_bytes, record_bytes + 16)}; }

}  // namespace

std::vector<Statement*> Workbench::Statements() {
  std::vector<Statement*> all;
  ForEachStatement(program_.body, [&](Statement& statement) { all.push_back(&statement); });
  return all;
}

std::optional<int> Workbench::PickStatement(const std::function<bool(const Statement&)>& filter) {
  std::map<std::pair<size_t, int>, std::vector<int>> kinds;
  int number = 0;
  for (const Statement* statement : Statements()) {
    int variety = 0;
    if (const Op* op = statement->op()) variety = op->row;
    if (const MemoryAddress* address = statement->address())
      variety = static_cast<int>(address->space);
    if (const auto* one = statement->As<CollectiveStmt>()) variety = one->collective->kind;
    if (filter(*statement)) kinds[{statement->action.index(), variety}].push_back(number);
    ++number;
  }
  if (kinds.empty()) return std::nullopt;
  return random_.Pick(std::next(kinds.begin(), random_.Below(std::ssize(kinds)))->second);
}

const Op* Workbench::PickOp(const std::function<bool(const Op&)>& filter) {
  const Sorts& sorts = SortsOfOp(random_.Percent(60));
  for (int tries = 0; tries < 64; ++tries) {
    const std::vector<const Op*>& sort = random_.Pick(sorts);
    if (IsSlowToCompile(*sort[0]) && random_.Percent(90)) continue;
    for (size_t sample = 0; sample < std::min<size_t>(sort.size(), 5); ++sample) {
      const Op& op = *random_.Pick(sort);
      if (filter(op) && swarm_.Allows(op)) return &op;
    }
  }
  return nullptr;
}

Operand Workbench::ResultOf(const Statement& statement) {
  return {statement.target()->variable, {random_.Pick(ElementsWritten(program_, statement))}};
}

std::optional<Operand> Workbench::ValueBefore(int number, int bits) {
  const std::vector<Statement*> all = Statements();
  std::optional<Operand> value;
  for (int i = number - 1; i >= 0; --i) {
    if (all[i]->target() == nullptr || Bits(TypeOf(*all[i]->target())) != bits) continue;
    value = ResultOf(*all[i]);
    if (random_.Percent(35)) break;
  }
  return value;
}

Operand Workbench::Input(Type type, bool uniform, Block& code) {
  if (type == Type::kPred) {
    const Operand number = Input(Type::kS32, uniform, code);
    const Operand predicate{program_.AddVariable(Type::kPred)};
    code.push_back({ApplyStmt{
        {}, OpTable::Get().Find("setp.lt.s32"), predicate, {number, Operand::Constant(0)}}});
    return predicate;
  }
  if (uniform && Bits(type) >= 16 &&
      std::ranges::count(program_.variables, Variable::kParameter, &Variable::role) <
          kMostUniformParameters) {
    const bool as_it_is = type == Type::kF32 || type == Type::kF64;
    return {
        program_.AddVariable(as_it_is ? type : UnsignedType(Bits(type)), 1, Variable::kParameter)};
  }
  const Operand value{program_.AddVariable(VariableType(type))};
  const MemoryAddress from{uniform ? Space::kUniform : Space::kInput, 0,
                           NewPlace(program_.input_bytes)};
  code.push_back({LoadStmt{{{}, value, from, SizeOf(type)}}});
  return value;
}

Operand Workbench::OperandFor(const Op& op, int position, int before, bool uniform, Block& code) {
  const Type type = op.operands[position];
  if (position == op.literal_operand) return Operand::Constant(random_.Below(256));
  if (type != Type::kPred && random_.Percent(20))
    return Operand::Constant(EdgeValue(type, random_));
  const std::optional<Operand> earlier =
      uniform || random_.Percent(15) ? std::nullopt : ValueBefore(before, Bits(type));
  return earlier ? *earlier : Input(type, uniform, code);
}

void Workbench::Store(Operand value, Block& code) {
  if (TypeOf(value) == Type::kPred) {
    const Operand number{program_.AddVariable(Type::kU32)};
    code.push_back({ApplyStmt{.op = OpTable::Get().Find("selp.u32"),
                              .target = number,
                              .sources = {Operand::Constant(1), Operand::Constant(0), value}}});
    value = number;
  }
  const MemoryAddress to{Space::kOutput, 0, NewPlace(program_.output_bytes)};
  code.push_back({StoreStmt{{{}, value, to, SizeOf(TypeOf(value))}}});
}

bool Workbench::FeedFrom(int number, const Operand& value) {
  const std::vector<Statement*> all = Statements();
  std::vector<Operand*> places;
  for (Statement* user : std::span(all).subspan(number)) {
    if (Guard* condition = user->condition(); condition != nullptr && TypeOf(value) == Type::kPred)
      places.push_back(&condition->predicate);
    const Op* op = user->op();
    for (int i = 0; op != nullptr && i < op->arity(); ++i) {
      if (i != op->literal_operand && Bits(op->operands[i]) == Bits(TypeOf(value)))
        places.push_back(&user->sources()[i]);
    }
  }
  if (places.empty()) return false;
  *random_.Pick(places) = value;
  return true;
}

void Workbench::Replace(int number, Block code) {
  program_ = Replaced({.program = std::move(program_)}, number, std::move(code)).program;
}

}  // namespace warpsmith
