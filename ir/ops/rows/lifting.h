// Turns functions on plain bits into meanings, which also say what stays known of the result.
#pragma once

#include <array>
#include <cstdint>

#include "ir/ops/op.h"

namespace warpsmith::ir {

using Words = std::array<uint64_t, kMaxOperands>;
using PlainMeaning = uint64_t (*)(const Op& op, const Words& in);

// Any open bit in an operand opens the whole result.
template <PlainMeaning Function>
Value WholeValue(const Op& op, const Value* in) {
  Words bits{};
  uint64_t open = 0;
  for (int i = 0; i < kMaxOperands && i < op.arity(); ++i) {
    bits[i] = in[i].bits;
    open |= in[i].open;
  }
  const uint64_t mask = LowMask(Bits(op.result));
  return {Function(op, bits) & mask, open != 0 ? mask : 0};
}
template <PlainMeaning Function>
inline constexpr Meaning kWhole = kInlined<WholeValue<Function>>;

// For ops that only move or copy the bits of their first `DataOperands`, as the other operands
// direct: open bits travel the same way.
template <PlainMeaning Function, int DataOperands>
Value MovingValue(const Op& op, const Value* in) {
  Value result = WholeValue<Function>(op, in);
  if (result.open == 0) return result;
  Words open{};
  for (int i = 0; i < op.arity(); ++i) {
    if (i >= DataOperands && in[i].open != 0) return result;
    open[i] = i < DataOperands ? in[i].open : in[i].bits;
  }
  result.open &= Function(op, open);
  return result;
}
template <PlainMeaning Function, int DataOperands = 1>
inline constexpr Meaning kMoving = {MovingValue<Function, DataOperands>, kWhole<Function>.of_many};

// Applies `Function` to each lane of packed operands; for scalars it is `Function` itself.
// `Function` reads its types from Element(op.type) and Element(op.result).
template <Meaning::OfOne Function>
Value PerLane(const Op& op, const Value* in) {
  const int lanes = Lanes(op.type);
  if (lanes == 1) return Function(op, in);
  const int in_bits = Bits(op.type) / lanes;
  const int out_bits = Bits(op.result) / lanes;
  Value result;
  for (int lane = 0; lane < lanes; ++lane) {
    std::array<Value, kMaxOperands> parts;
    for (int i = 0; i < op.arity(); ++i) parts[i] = Slice(in[i], lane * in_bits, in_bits);
    Place(Slice(Function(op, parts.data()), 0, out_bits), lane * out_bits, result);
  }
  return result;
}

// Whether an open bit of the scalar `value` could change what an op makes of it.
inline bool IsUncertain(const Value& value, Type type) {
  return value.open != 0 && !(IsFloat(type) && IsSurelyNan(value, type));
}

}  // namespace warpsmith::ir
