#include "oracles/ptx_emulator/combine.h"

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

const Op* CombiningOp(Reduction reduction, Type type, bool flushes) {
  if (type == Type::kTf32) type = Type::kF32;
  const char* rounding = reduction == Reduction::kAdd && IsFloat(type) ? ".rn" : "";
  return OpTable::Get().Find(Cat(Name(reduction), rounding,
                                 flushes && type == Type::kF32 ? ".ftz." : ".",
                                 ReducedTypeName(reduction, type)));
}

Value CombineAt(const Machine::Place& place, Reduction reduction, Type type, const Op* op,
                const Value& operand) {
  const std::array<Value, kMaxOperands> in = {LoadValue(place.memory, place.at, SizeOf(type)),
                                              operand};
  Value result = op != nullptr ? op->meaning(*op, in.data()) : Count(reduction, in[0], operand);
  result.unwritten = result.open != 0 && (in[0].unwritten || operand.unwritten);
  StoreValue(result, place.memory, place.at, SizeOf(type));
  return in[0];
}

void RunAtomic(Machine& machine, const Step& step, int thread) {
  const Type type = step.type;
  const int size = SizeOf(type);
  const Machine::Place place = machine.LocateAddress(step, 0, thread, size, size, true);
  if (!machine.status.ok()) return;
  const Value operand = machine.Read(step.operands.back(), thread, Bits(type));
  Value old = LoadValue(place.memory, place.at, size);
  if (step.reduction != Reduction::kNone) {
    // add.f32 flushes subnormals in global memory, and keeps them in shared memory.
    const bool flushes = place.global && type == Type::kF32;
    CombineAt(place, step.reduction, type,
              flushes ? CombiningOp(step.reduction, type, true) : step.op, operand);
  } else {
    const Value compared =
        step.operands.size() > 1 ? machine.Read(step.operands[0], thread, Bits(type)) : old;
    const Value result = compared.bits == old.bits ? operand : old;
    const bool unsure = step.operands.size() > 1 && (compared.open | old.open) != 0;
    StoreValue(unsure ? Either(operand, old) : result, place.memory, place.at, size);
  }
  machine.Touch(step, place, size, thread, Access::AtomicKind(step.reduction, type));
  machine.CheckOutput(step, place, size);
  // Any other thread might have come first.
  if (machine.threads > 1 || Volume(machine.launch.grid) > 1) old = Open(old, type, old.unwritten);
  if (!step.results.empty()) machine.Write(step, step.results[0], thread, old, type);
}

}  // namespace warpsmith
