// Every conversion between scalar formats, as one function with no branch on the value. The
// emulator runs it on a uint64_t, and the sweep on vectors of them.
#pragma once

#include <compare>
#include <cstdint>

#include "ir/numeric/type.h"

namespace warpsmith::ir {

struct ConversionModifiers {
  Rounding rounding = Rounding::kNearestEven;
  bool integral = false;  // Round to a whole number.
  bool flush = false;     // .ftz, which touches only the f32 side.
  bool clamp = false;     // .sat: to [0, 1], or to the integer's range.
  bool relu = false;
  bool finite = false;         // .satfinite
  bool truncates_nan = false;  // A NaN whose payload is all in the dropped bits becomes infinity.

  auto operator<=>(const ConversionModifiers&) const = default;
};

// Plain numbers only, so that code built for wider vectors needs no function from elsewhere.
struct Conversion {
  struct Side {
    uint64_t bits = 0;
    bool is_float = false;
    bool is_signed = false;  // False also for ue8m0.
    bool has_nan = false;
    bool has_infinity = false;
    uint64_t mantissa_bits = 0;
    uint64_t bias = 0;
    uint64_t magnitude_mask = 0;  // All but the sign; for an integer, its highest value.
    uint64_t max_finite = 0;
    uint64_t padding = 0;

    auto operator<=>(const Side&) const = default;
  };

  // Modifiers that cannot change a result are dropped, so equal conversions compare equal.
  static Conversion Make(Type from, Type to, ConversionModifiers modifiers);

  Side from;
  Side to;
  ConversionModifiers how;
  bool flush_input = false;
  bool flush_result = false;

  auto operator<=>(const Conversion&) const = default;
};

// The scalar float `type` nearest to `value`; a format with no infinity saturates.
uint64_t FromDouble(Type type, double value);

// `Word` is uint64_t or a vector of them.
// All of it is inlined, even in a debug build. Files that are compiled for different processors
// pass vectors in different ways, and the linker would give them one copy.
template <typename Word>
class Converter {
 public:
  [[gnu::always_inline]] explicit Converter(const Conversion& conversion) : c_(conversion) {}

  // `source` has no bits above its type's. A NaN comes out positive, with all payload bits set.
  [[gnu::always_inline]] Word operator()(Word source) const {
    if (!c_.from.is_float && !c_.to.is_float) return IntegerToInteger(source);
    Number number = c_.from.is_float ? FromFloat(source) : FromInteger(source);
    if (!c_.to.is_float) return ToInteger(number);
    if (c_.how.integral) RoundToWhole(number);
    Word result = ToFloat(number);
    if (c_.how.truncates_nan && c_.how.finite) {
      // Saturation steps back by one from whatever is not finite, which takes the least NaN to
      // infinity.
      const Word kept = source >> c_.to.padding;
      result = (kept & c_.to.magnitude_mask) == c_.to.max_finite + 2 ? kept - 1 : result;
    }
    return result << c_.to.padding;
  }

 private:
  // Keeps exponents positive, so that all arithmetic is unsigned.
  static constexpr uint64_t kUnit = 4096;
  static constexpr uint64_t kTop = uint64_t{1} << 63;

  // significand * 2^(exponent - kUnit - 63). The flags are 0 or 1.
  struct Number {
    Word negative;
    Word exponent;
    Word significand;
    Word infinite;
    Word nan;
  };

  [[gnu::always_inline]] static Word All(uint64_t value) { return Word{} + value; }
  [[gnu::always_inline]] static Word Min(Word a, Word b) { return a < b ? a : b; }
  [[gnu::always_inline]] static Word Max(Word a, Word b) { return a > b ? a : b; }
  static uint64_t Ones(uint64_t bits) { return ~uint64_t{0} >> (64 - bits); }

  // Shifts the leading one, which is among the top `width` bits, to the top.
  [[gnu::always_inline]] static void Normalize(Number& number, uint64_t width) {
    for (uint64_t step = 32; step > 0; step /= 2) {
      if (step >= width) continue;
      const Word shift = number.significand >> (64 - step) == 0 ? All(step) : All(0);
      number.significand <<= shift;
      number.exponent -= shift;
    }
  }

  [[gnu::always_inline]] Number SignAndMagnitude(Word source) const {
    const Word negative = c_.from.is_signed ? source >> (c_.from.bits - 1) : All(0);
    return {negative, All(kUnit + 63),
            negative != 0 ? (All(0) - source) & Ones(c_.from.bits) : source, All(0), All(0)};
  }

  [[gnu::always_inline]] Number FromInteger(Word source) const {
    Number number = SignAndMagnitude(source);
    number.significand <<= 64 - c_.from.bits;
    number.exponent -= 64 - c_.from.bits;
    Normalize(number, c_.from.bits);
    return number;
  }

  [[gnu::always_inline]] Number FromFloat(Word source) const {
    const Conversion::Side& from = c_.from;
    const Word magnitude = source & from.magnitude_mask;
    const Word field = magnitude >> from.mantissa_bits;
    const uint64_t first_nan = from.max_finite + 1 + (from.has_infinity ? 1 : 0);
    const uint64_t kept_nan =
        c_.how.truncates_nan ? from.max_finite + 1 + (uint64_t{1} << c_.to.padding) : first_nan;
    Number number{source > from.magnitude_mask ? All(1) : All(0), field + (kUnit - from.bias),
                  All(kTop), magnitude > from.max_finite ? All(1) : All(0),
                  magnitude >= kept_nan ? All(1) : All(0)};
    if (!from.is_signed) return number;  // ue8m0 has no zero and no subnormals.
    const Word fraction = (magnitude << (63 - from.mantissa_bits)) & (kTop - 1);
    number.significand = field != 0 ? fraction | kTop : (c_.flush_input ? All(0) : fraction);
    number.exponent = Max(field, All(1)) + (kUnit - from.bias);
    // Otherwise a subnormal stays one, and needs no leading one.
    if (c_.to.is_float && (c_.to.bias > from.bias || !c_.to.is_signed))
      Normalize(number, from.mantissa_bits + 1);
    return number;
  }

  // The significand without its low `drop` bits.
  [[gnu::always_inline]] Word Round(const Number& number, Word drop) const {
    const Word kept = drop > 63 ? All(0) : number.significand >> (drop & 63);
    if (c_.how.rounding == Rounding::kTowardZero) return kept;
    // What is dropped, as a fraction of 2^64. Far below one half, only whether it is zero matters.
    const Word near = (number.significand << 1) << ((63 - drop) & 63);
    const Word rest =
        drop > 63 ? (drop == 64 ? number.significand : Min(number.significand, All(1))) : near;
    switch (c_.how.rounding) {
      case Rounding::kNearestEven: return (rest | (kept & 1)) > kTop ? kept + 1 : kept;
      case Rounding::kNearestAway: return kept + (rest >> 63);
      case Rounding::kDown: return rest != 0 ? kept + number.negative : kept;
      default: return rest != 0 ? kept + (number.negative ^ 1) : kept;
    }
  }

  [[gnu::always_inline]] Word Whole(const Number& number) const {
    return Round(number, All(kUnit + 63) - Min(number.exponent, All(kUnit + 63)));
  }

  [[gnu::always_inline]] void RoundToWhole(Number& number) const {
    number.significand = Whole(number);
    number.exponent = Max(number.exponent, All(kUnit + 63));
    Normalize(number, 64);
  }

  [[gnu::always_inline]] Word Clamped(Word negative, Word magnitude) const {
    const uint64_t lowest = c_.to.is_signed ? c_.to.magnitude_mask + 1 : 0;
    return (negative != 0 ? All(0) - Min(magnitude, All(lowest))
                          : Min(magnitude, All(c_.to.magnitude_mask))) &
           Ones(c_.to.bits);
  }

  [[gnu::always_inline]] Word IntegerToInteger(Word source) const {
    const Number number = SignAndMagnitude(source);
    if (c_.how.clamp) return Clamped(number.negative, number.significand);
    return (number.negative != 0 ? All(0) - number.significand : source) & Ones(c_.to.bits);
  }

  [[gnu::always_inline]] Word ToInteger(const Number& number) const {
    const Word magnitude =
        number.exponent + (number.infinite << 12) > kUnit + 63 ? All(~uint64_t{0}) : Whole(number);
    const uint64_t for_nan =
        c_.from.bits == 64 || c_.to.bits == 64 ? uint64_t{1} << (c_.to.bits - 1) : 0;
    return number.nan != 0 ? All(for_nan) : Clamped(number.negative, magnitude);
  }

  // Its bits, less the sign; above max_finite if it overflows.
  [[gnu::always_inline]] Word Magnitude(const Number& number) const {
    const Conversion::Side& to = c_.to;
    const uint64_t hidden = uint64_t{1} << to.mantissa_bits;
    // A result is flushed if it is tiny after rounding at full precision, so there the lowest
    // exponent is one less, as it is in ue8m0, which has no subnormals.
    const bool no_subnormals = c_.flush_result || !to.is_signed;
    const Word biased = number.exponent + to.bias;
    const Word field = Max(biased, All(kUnit + (no_subnormals ? 0 : 1)));
    const Word sum = ((field - kUnit) << to.mantissa_bits) +
                     Round(number, field - biased + (63 - to.mantissa_bits));
    const Word magnitude =
        no_subnormals ? (sum < 2 * hidden ? All(0) : sum - hidden) : sum - hidden;
    return number.significand == 0 ? All(0) : magnitude;
  }

  [[gnu::always_inline]] Word ToFloat(Number number) const {
    const Conversion::Side& to = c_.to;
    const Rounding rounding = c_.how.rounding;
    if (!to.is_signed) number.negative = All(0);
    Word outward = All(rounding == Rounding::kTowardZero && to.is_signed ? 0 : 1);
    if (rounding == Rounding::kDown) outward = number.negative;
    if (rounding == Rounding::kUp) outward = number.negative ^ 1;
    const Word ceiling = c_.how.finite || !to.has_nan ? All(to.max_finite)
                                                      : (outward | number.infinite) + to.max_finite;
    Word magnitude = number.infinite != 0 ? ceiling : Min(Magnitude(number), ceiling);
    if (c_.how.clamp) magnitude = Min(magnitude, All(to.bias << to.mantissa_bits));
    const Word negated = c_.how.clamp || c_.how.relu ? All(0) : magnitude | (to.magnitude_mask + 1);
    Word result = number.negative != 0 ? negated : magnitude;
    if (to.has_nan && !to.has_infinity)
      result = magnitude == to.magnitude_mask ? magnitude : result;
    // With no NaN in the format, that is its largest number.
    return number.nan != 0 ? All(c_.how.clamp ? 0 : to.magnitude_mask) : result;
  }

  const Conversion& c_;
};

}  // namespace warpsmith::ir
