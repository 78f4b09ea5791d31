// Short chains of ops that stand by themselves. Most peepholes join an op to the one that feeds it,
// and a chain tries such a pair with nothing after it that could hide a wrong value.

#include <algorithm>

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"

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
    const ir::Operand result = AddWithNewTarget(builder_, std::move(apply), MaybeGuard(builder_));
    // Later ops get it only from here, so it mostly has one use, as a fusion needs.
    builder_.facts(result.variable).visible = false;
    results_.push_back(result);
    return result;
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
};

}  // namespace

void AddChain(Builder& builder) {
  Chain chain(builder);
  const ir::Op* last = &FirstOp(builder);
  chain.Add({last, 0}, std::nullopt);
  for (int more = builder.random().Pick({1, 2, 2, 2, 3, 3, 4}); more > 0; --more) {
    const ir::Operand value = chain.Next();
    const OpChoice choice = NextOp(builder, value, *last);
    if (choice.op == nullptr) continue;
    chain.Add(choice, value);
    last = choice.op;
  }
  chain.End();
}

}  // namespace warpsmith::generators
