#include "ir/ops/rows/float_result.h"

#include <algorithm>

namespace warpsmith::ir {

Value RoundResult(const Op& op, Type type, const Real& real) {
  const FloatFormat& format = Format(type);

  if (real.kind == Real::kNan) return op.Has(Flag::kSat) ? Value{} : SomeNan(type);
  uint64_t bits = Encode(format, real, op.rounding);
  if (real.negative && (op.Has(Flag::kSat) || op.Has(Flag::kRelu))) bits = 0;
  if (op.Has(Flag::kSat)) bits = std::min(bits, format.one());
  return {bits};
}

}  // namespace warpsmith::ir
