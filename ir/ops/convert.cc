#include "ir/ops/convert.h"

#include <algorithm>

#include "ir/ops/float_result.h"
#include "ir/ops/lifting.h"

namespace warpsmith {
namespace {

Value IntegerToInteger(const Op& op, Type from, Type to, const Value& in) {
  if (!op.Has(Flag::kSat)) return Slice(Extend(in, from, 64), 0, Bits(to));
  const Int128 clamped = std::clamp(IntegerValue(from, in.bits), Lowest(to), Highest(to));
  const uint64_t mask = LowMask(Bits(to));
  return {static_cast<uint64_t>(clamped) & mask, in.open != 0 ? mask : 0};
}

uint64_t FloatToInteger(Type from, Type to, const Real& integral) {
  if (integral.kind == Real::kNan) {
    return from == Type::kF64 || Bits(to) == 64 ? uint64_t{1} << (Bits(to) - 1) : 0;
  }
  return static_cast<uint64_t>(ClampToInteger(integral, Lowest(to), Highest(to))) &
         LowMask(Bits(to));
}

Value ConvertScalar(const Op& op, Type from, Type to, const Value& in) {
  if (!IsFloat(from) && !IsFloat(to)) return IntegerToInteger(op, from, to, in);
  // .ftz touches only the f32 side.
  const bool flush = op.Has(Flag::kFtz);
  Real real = IsFloat(from)
                  ? Decode(Format(from),
                           flush && from == Type::kF32 ? Format(from).Flush(in.bits) : in.bits)
                  : FromInteger(IntegerValue(from, in.bits));
  if (op.Has(Flag::kIntegral)) real = RoundToIntegral(real, op.rounding);
  Value result = IsFloat(to) ? RoundResult(op, to, real) : Value{FloatToInteger(from, to, real)};
  if (flush && to == Type::kF32 && IsTiny(Format(to), real, op.rounding))
    result.bits &= Format(to).sign_bit();
  return IsUncertain(in, from) ? Value{result.bits, LowMask(Bits(to))} : result;
}

}  // namespace

Value Convert(const Op& op, const Value* in) {
  const int lanes = Lanes(op.result);
  const Type from = Element(op.type);
  const Type to = Element(op.result);
  if (lanes == 1) return ConvertScalar(op, from, to, in[0]);
  Value result;
  for (int lane = 0; lane < lanes; ++lane) {
    // Of several operands, the first goes to the highest lane.
    const Value source =
        op.arity() > 1 ? in[lanes - 1 - lane] : Slice(in[0], lane * Bits(from), Bits(from));
    Place(ConvertScalar(op, from, to, source), lane * Bits(to), result);
  }
  return result;
}

}  // namespace warpsmith
