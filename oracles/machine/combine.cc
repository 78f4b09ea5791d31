#include "oracles/machine/combine.h"

#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

ir::Value Open(const ir::Value& value, ir::Type type, bool unwritten) {
  return {value.bits, LowMask(Bits(type)), 0, unwritten};
}

// inc and dec count round within a limit.
ir::Value Count(ir::Reduction reduction, const ir::Value& old, const ir::Value& limit) {
  ir::Value result{old.bits >= limit.bits ? 0 : old.bits + 1};
  if (reduction == ir::Reduction::kDec)
    result.bits = old.bits == 0 || old.bits > limit.bits ? limit.bits : old.bits - 1;
  return (old.open | limit.open) == 0 ? result : Open(result, ir::Type::kU32, false);
}

}  // namespace

Combiner Combiner::Of(ir::Reduction reduction, ir::Type type, bool flushes) {
  const ir::Type named = type == ir::Type::kTf32 ? ir::Type::kF32 : type;
  const char* rounding = reduction == ir::Reduction::kAdd && IsFloat(named) ? ".rn" : "";
  return {ir::OpTable::Get().Find(Cat(Name(reduction), rounding,
                                      flushes && named == ir::Type::kF32 ? ".ftz." : ".",
                                      ReducedTypeName(reduction, named))),
          reduction, type};
}

void CombineAt(const Machine::Place& place, const Combiner& combiner, const ir::Value& operand) {
  const auto& [op, reduction, type] = combiner;
  const std::array<ir::Value, ir::kMaxOperands> in = {
      LoadValue(place.memory, place.at, SizeOf(type)), operand};
  ir::Value result = op != nullptr ? op->meaning(*op, in.data()) : Count(reduction, in[0], operand);
  result.unwritten = result.open != 0 && (in[0].unwritten || operand.unwritten);
  StoreValue(result, place.memory, place.at, SizeOf(type));
}

ir::Value ApplyAtomic(const MachineThread& thread, const Machine::Place& place,
                      const Combiner& combiner, const ir::Value& operand,
                      const std::optional<ir::Value>& compared) {
  const ir::Type type = combiner.type;
  const int size = SizeOf(type);
  const ir::Value old = LoadValue(place.memory, place.at, size);
  if (combiner.reduction != ir::Reduction::kNone) {
    // add.f32 flushes subnormals in global memory, and keeps them in shared memory.
    const bool flushes = place.global && type == ir::Type::kF32;
    CombineAt(place, flushes ? Combiner::Of(combiner.reduction, type, true) : combiner, operand);
  } else {
    const ir::Value result = !compared || compared->bits == old.bits ? operand : old;
    const bool unsure = compared && (compared->open | old.open) != 0;
    StoreValue(unsure ? Either(operand, old) : result, place.memory, place.at, size);
  }
  thread.Touch(place, size, Access::AtomicKind(combiner.reduction, type));
  thread.CheckOutput(place, size);
  // Any other thread might have come first.
  return thread.machine.is_alone() || thread.machine.sample() ? old
                                                              : Open(old, type, old.unwritten);
}

}  // namespace warpsmith::oracles
