// What floating-point arithmetic and comparisons share.
#pragma once

#include "ir/ops/op.h"

namespace warpsmith::ir {

// Rounds `real` to the scalar float `type`, with the op's .sat and .relu.
Value RoundResult(const Op& op, Type type, const Real& real);

// Where a number of `format` stands among the others; -0 comes just before +0.
constexpr int64_t Rank(const FloatFormat& format, uint64_t bits) {
  const auto magnitude = static_cast<int64_t>(bits & format.nan());
  return (bits & format.sign_bit()) != 0 ? -magnitude - 1 : magnitude;
}

}  // namespace warpsmith::ir
