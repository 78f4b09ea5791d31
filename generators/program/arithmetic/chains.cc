// Short chains of ops that stand by themselves. Most peepholes join an op to the one that feeds it,
// and a chain tries such a pair with nothing after it that could hide a wrong value.

#include <algorithm>

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/control.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

// The type that the next op takes the value for.
ir::Type ReadAs(Builder& builder, ir::Type held) {
  using enum ir::Type;
  Random& random = builder.random();
  if (!random.Percent(builder.swarm().pun_percent)) return held;
  switch (Bits(held)) {
    case 16: return random.Pick({kU16, kU16, kF16, kF16, kBf16, kE4m3x2});
    case 32: return random.Pick({kU32, kU32, kF32, kF32, kF16x2, kBf16x2});
    case 64: return random.Pick({kU64, kF64});
    default: return held;
  }
}

// An op for `value`, often of the same kind as the one that made it.
OpChoice NextOp(Builder& builder, const ir::Operand& value, const ir::Op& last) {
  const ir::Type type = ReadAs(builder, builder.TypeOf(value));
  if (last.arity() > 0 && Accepts(last.operands[0], type) && builder.random().Percent(8))
    return {&last, 0};
  const auto is_akin = [&](const ir::Op& op) { return op.mnemonic == last.mnemonic; };
  for (int attempt = builder.random().Percent(12) ? 4 : 0; attempt > 0; --attempt) {
    if (const OpChoice akin = ChooseOp(builder, type, is_akin); akin.op != nullptr) return akin;
  }
  return ChooseOp(builder, type);
}

const ir::Op& FirstOp(Builder& builder) {
  Random& random = builder.random();
  for (;;) {
    const ir::Op& op = random.Pick(ir::OpTable::Get().InRow(random.Pick(builder.swarm().rows)));
    if (builder.swarm().Allows(op)) return op;
  }
}

class Chain {
 public:
  explicit Chain(Builder& builder)
      : builder_(builder), is_folded_(builder.random().Percent(builder.swarm().folded_percent)) {}

  // `taken` is its operand in the chosen position. The first op has none.
  ir::Operand Add(const OpChoice& choice, const std::optional<ir::Operand>& taken) {
    ir::ApplyStmt apply{.op = choice.op};
    for (int i = 0; i < choice.op->arity(); ++i) {
      const bool is_chosen = i == choice.position;
      apply.sources.push_back(is_chosen && taken ? *taken : OperandAt(*choice.op, i, is_chosen));
      if (i != choice.op->literal_operand)
        operands_.emplace_back(apply.sources.back(), Bits(choice.op->operands[i]));
    }
    is_folded_ = is_folded_ && builder_.random().Percent(60);
    last_ = apply;
    const ir::Operand result = AddWithNewTarget(builder_, std::move(apply), MaybeGuard(builder_));
    // Later ops get it only from here, so it mostly has one use, as a fusion needs.
    builder_.facts(result.variable).visible = false;
    results_.push_back(result);
    return result;
  }

  // Another op of the same sort on the last one's first two operands. Compilers share work between
  // the two, and a later op may join their results.
  void AddSibling() {
    const ir::Op& last = *last_.op;
    const auto takes_two = [](const ir::Op& op) {
      return op.arity() >= 2 && op.literal_operand != 1;
    };
    if (!takes_two(last)) return;
    const OpChoice choice = ChooseOp(builder_, last.operands[0], [&](const ir::Op& op) {
      return op.group == last.group && takes_two(op) && Accepts(op.operands[0], last.operands[0]) &&
             Accepts(op.operands[1], last.operands[1]);
    });
    if (choice.op == nullptr) return;
    ir::ApplyStmt apply{.op = choice.op, .sources = {last_.sources[0], last_.sources[1]}};
    for (int i = 2; i < choice.op->arity(); ++i)
      apply.sources.push_back(OperandFor(builder_, *choice.op, i));
    results_.push_back(AddWithNewTarget(builder_, std::move(apply)));
    builder_.facts(results_.back().variable).visible = false;
  }

  // Mostly the last result. An earlier value makes a fork, which a later op may join.
  ir::Operand Next() {
    Random& random = builder_.random();
    const ir::Operand& earlier = random.Pick(operands_).first;
    return !earlier.is_constant() && random.Percent(12) ? earlier : results_.back();
  }

  // Leaves what nothing has read to be stored.
  void End() {
    for (const ir::Operand& result : results_) {
      Facts& facts = builder_.facts(result.variable);
      facts.visible = !facts.used;
    }
    if (builder_.depth() > 0) return;
    StoreUnused(builder_);
    for (const ir::Operand& result : results_)
      builder_.facts(result.variable).visible = builder_.random().Percent(5);
  }

 private:
  ir::Operand OperandAt(const ir::Op& op, int position, bool leads) {
    Random& random = builder_.random();
    const int bits = Bits(op.operands[position]);
    if (position == op.literal_operand || is_folded_)
      return OperandFor(builder_, op, position, 100);
    if (leads) return OperandFor(builder_, op, position, 0);
    for (const ir::Operand& result : results_) {
      if (&result != &results_.back() && !builder_.facts(result.variable).used &&
          Bits(builder_.TypeOf(result)) == bits)
        return result;
    }
    if (!operands_.empty() && random.Percent(builder_.swarm().repeat_percent)) {
      const auto& [earlier, its_bits] = random.Pick(operands_);
      if (its_bits == bits && (!earlier.is_constant() || bits >= 16)) return earlier;
    }
    return OperandFor(builder_, op, position);
  }

  Builder& builder_;
  bool is_folded_;                                     // All operands so far are constants.
  std::vector<std::pair<ir::Operand, int>> operands_;  // With their widths.
  std::vector<ir::Operand> results_;
  ir::ApplyStmt last_;
};

// Gives the last result. The first op takes `start`, if there is one.
ir::Operand AddChainFrom(Builder& builder, const ir::Op& first,
                         const std::optional<ir::Operand>& start) {
  Random& random = builder.random();
  Chain chain(builder);
  const ir::Op* last = &first;
  ir::Operand result = chain.Add({last, 0}, start);
  for (int more = random.Pick({1, 2, 2, 2, 3, 3, 4}); more > 0; --more) {
    if (random.Percent(10)) chain.AddSibling();
    const ir::Operand value = chain.Next();
    const OpChoice choice = NextOp(builder, value, *last);
    if (choice.op == nullptr) continue;
    result = chain.Add(choice, value);
    last = choice.op;
  }
  chain.End();
  return result;
}

// Compilers keep such a value as its predicate, or convert that.
ir::Operand OneOfTwoConstants(Builder& builder, ir::Type type) {
  const ir::Type plain = ir::OpTable::Get().Find(Cat("selp.", Name(type))) != nullptr
                             ? type
                             : ir::UnsignedType(Bits(type));
  const ir::Operand value = Compute(builder, Cat("selp.", Name(plain)),
                                    {ConstantOperand(builder, type), ConstantOperand(builder, type),
                                     Condition(builder).predicate});
  builder.facts(value.variable).visible = false;
  return value;
}

// Where a test has told the compiler what the chain starts from.
void AddChainInBranch(Builder& builder, const ir::Op& first) {
  const ir::Type type = ir::SignedType(Bits(first.operands[0]));
  const ir::Operand start = FreshOperand(builder, type);
  const bool is_unequal = builder.random().Percent(60);
  const ir::Operand tested = Compute(builder, Cat(is_unequal ? "setp.ne." : "setp.eq.", Name(type)),
                                     {start, ConstantOperand(builder, type)});
  ir::IfStmt branch{{tested, is_unequal}, {}};
  branch.arms[0] =
      NestedBlock(builder, ir::Company::kUnknown, [&] { AddChainFrom(builder, first, start); });
  builder.Add(std::move(branch));
}

// Each pass starts from the result of the one before, so unrolling joins the chain to itself.
void AddChainInLoop(Builder& builder, const ir::Op& first) {
  const ir::Type type = first.operands[0];
  const ir::Operand fresh =
      builder.random().Percent(25) ? ConstantOperand(builder, type) : FreshOperand(builder, type);
  const ir::Operand carried{builder.NewVariable(type)};
  builder.Add(MoveOf(type, carried, fresh));
  ir::LoopStmt loop{{builder.random().Pick({1, 2, 2, 4})}, {}};
  loop.body = NestedBlock(builder, ir::Company::kUnknown, [&] {
    const ir::Operand result = AddChainFrom(builder, first, carried);
    if (Bits(builder.TypeOf(result)) == Bits(type) && !builder.Taints(result, type))
      builder.Add(MoveOf(type, carried, result));
  });
  builder.Add(std::move(loop));
  builder.facts(carried.variable).used = false;
}

}  // namespace

void AddChain(Builder& builder) {
  Random& random = builder.random();
  const ir::Op& first = FirstOp(builder);
  const bool takes_a_number = first.arity() > 0 && Bits(first.operands[0]) >= 16;
  const bool may_nest = takes_a_number && builder.Has(ir::kBranches) && builder.depth() == 0;
  if (may_nest && random.Percent(10)) return AddChainInBranch(builder, first);
  if (may_nest && random.Percent(8)) return AddChainInLoop(builder, first);
  const bool is_selected = takes_a_number && random.Percent(8);
  AddChainFrom(
      builder, first,
      is_selected ? std::optional(OneOfTwoConstants(builder, first.operands[0])) : std::nullopt);
}

}  // namespace warpsmith::generators
