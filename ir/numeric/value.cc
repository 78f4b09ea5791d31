#include "ir/numeric/value.h"

#include <algorithm>

namespace warpsmith::ir {

Value SomeNan(Type type) {
  const FloatFormat& format = Format(type);
  if (format.specials != FloatFormat::kIeee) {
    return {format.nan(), format.sign_bit() & LowMask(Bits(type))};
  }
  const int padding = Info(type).padding;
  const auto tag = std::ranges::find(kNanTagTypes, type) - kNanTagTypes.begin() + 1;
  return {format.nan() << padding, LowMask(Bits(type)) & ~(format.exponent_mask() << padding),
          static_cast<uint32_t>(tag)};
}

bool IsSurelyNan(const Value& value, Type type) {
  const unsigned tag = NanTagAt(value, 0);
  if (tag != 0 && NanTagType(tag) == type) return true;
  // Setting a bit never turns a NaN into a number, so the known ones decide.
  return Format(type).IsNan((value.bits & ~value.open) >> Info(type).padding);
}

Value Either(const Value& chosen, const Value& other) {
  return {chosen.bits, chosen.open | other.open | (chosen.bits ^ other.bits),
          chosen.nan_tags == other.nan_tags ? chosen.nan_tags : 0,
          chosen.unwritten || other.unwritten, chosen.unrounded || other.unrounded};
}

}  // namespace warpsmith::ir
