#include "oracles/machine/combine.h"

#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith {
namespace {

Value Open(const Value& value, Type type, bool unwritten) {
  return {value.bits, LowMask(Bits(type)), 0, unwritten};
}

// inc and dec count round within a limit.
Value Count(Reduction reduction, const Value& old, const Value& limit) {
  Value result{old.bits >= limit.bits ? 0 : old.bits + 1};
  if (reduction == Reduction::kDec)
    result.bits = old.bits == 0 || old.bits > limit.bits ? limit.bits : old.bits - 1;
  return (old.open | limit.open) == 0 ? result : Open(result, Type::kU32, false);
}

}  // namespace

Combiner Combiner::Of(Reduction reduction, Type type, bool flushes) {
  const Type named = type == Type::kTf32 ? Type::kF32 : type;
  const char* rounding = reduction == Reduction::kAdd && IsFloat(named) ? ".rn" : "";
  return {OpTable::Get().Find(Cat(Name(reduction), rounding,
                                  flushes && named == Type::kF32 ? ".ftz." : ".",
                                  ReducedTypeName(reduction, named))),
          reduction, type};
}

void CombineAt(const Machine::Place& place, const Combiner& combiner, const Value& operand) {
  const auto& [op, reduction, type] = combiner;
  const std::array<Value, kMaxOperands> in = {LoadValue(place.memory, place.at, SizeOf(type)),
                                              operand};
  Value result = op != nullptr ? op->meaning(*op, in.data()) : Count(reduction, in[0], operand);
  result.unwritten = result.open != 0 && (in[0].unwritten || operand.unwritten);
  StoreValue(result, place.memory, place.at, SizeOf(type));
}

Value ApplyAtomic(const MachineThread& thread, const Machine::Place& place,
                  const Combiner& combiner, const Value& operand,
                  const std::optional<Value>& compared) {
  const Type type = combiner.type;
  const int size = SizeOf(type);
  const Value old = LoadValue(place.memory, place.at, size);
  if (combiner.reduction != Reduction::kNone) {
    // add.f32 flushes subnormals in global memory, and keeps them in shared memory.
    const bool flushes = place.global && type == Type::kF32;
    CombineAt(place, flushes ? Combiner::Of(combiner.reduction, type, true) : combiner, operand);
  } else {
    const Value result = !compared || compared->bits == old.bits ? operand : old;
    const bool unsure = compared && (compared->open | old.open) != 0;
    StoreValue(unsure ? Either(operand, old) : result, place.memory, place.at, size);
  }
  thread.Touch(place, size, Access::AtomicKind(combiner.reduction, type));
  thread.CheckOutput(place, size);
  // Any other thread might have come first.
  const bool is_alone = thread.machine.threads == 1 && Volume(thread.machine.launch.grid) == 1;
  return is_alone ? old : Open(old, type, old.unwritten);
}

}  // namespace warpsmith
