// Binary floating point of any width, in integer arithmetic. Nothing here depends on the host's
// floating-point unit or on CUDA's headers, which are under test.
#pragma once

#include <cstdint>

#include "support/bits.h"

namespace warpsmith::ir {

enum class Rounding : uint8_t { kNearestEven, kTowardZero, kDown, kUp, kNearestAway };

struct FloatFormat {
  enum Specials : uint8_t {
    kIeee,     // The top exponent holds the infinities and NaNs.
    kNanOnly,  // No infinity; all ones is NaN (e4m3).
    kNone,     // Every pattern is a number (fp6, fp4).
    kScale,    // As kNanOnly, with no sign, zero or subnormals (ue8m0).
  };

  int exponent_bits = 0;
  int mantissa_bits = 0;
  Specials specials = kIeee;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr uint64_t sign_bit() const { return uint64_t{1} << (exponent_bits + mantissa_bits); }
  constexpr uint64_t mantissa_mask() const { return LowMask(mantissa_bits); }
  constexpr uint64_t exponent_mask() const { return LowMask(exponent_bits) << mantissa_bits; }
  constexpr uint64_t nan() const { return sign_bit() - 1; }
  constexpr uint64_t one() const { return static_cast<uint64_t>(bias()) << mantissa_bits; }
  constexpr uint64_t min_normal() const { return uint64_t{1} << mantissa_bits; }
  constexpr uint64_t max_finite() const {
    return specials == kNone ? nan() : (specials == kIeee ? exponent_mask() : nan()) - 1;
  }
  constexpr bool IsNan(uint64_t bits) const {
    return (bits & nan()) > max_finite() + (specials == kIeee ? 1 : 0);
  }
  // Where a number stands among the others; -0 comes just before +0.
  constexpr int64_t Rank(uint64_t bits) const {
    const auto magnitude = static_cast<int64_t>(bits & nan());
    return (bits & sign_bit()) != 0 ? -magnitude - 1 : magnitude;
  }
  // Replaces a subnormal by the zero of its sign.
  constexpr uint64_t Flush(uint64_t bits) const {
    return (bits & exponent_mask()) == 0 ? bits & sign_bit() : bits;
  }
};

// A number before rounding: significand * 2^exponent. An inexact result has at least 60
// significant bits and the lowest of them set, so that any format rounds it correctly.
struct Real {
  enum Kind : uint8_t { kZero, kFinite, kInfinity, kNan };

  Kind kind = kZero;
  bool negative = false;
  int exponent = 0;
  Uint128 significand = 0;
};

Real Decode(const FloatFormat& format, uint64_t bits);
Real FromInteger(Int128 value);

// With `saturate`, infinities and overflow give the largest finite number. Not for ue8m0.
uint64_t Encode(const FloatFormat& format, const Real& real, Rounding rounding,
                bool saturate = false);

Real Negate(Real a);
// `rounding` only decides the sign of an exact zero. Operands have at most 106 significant bits.
Real Add(const Real& a, const Real& b, Rounding rounding);
// Operands of these three have at most 64 significant bits.
Real Multiply(const Real& a, const Real& b);
Real Divide(const Real& a, const Real& b);
Real SquareRoot(const Real& a);

// For display; exact for every format up to f64.
double ToDouble(const FloatFormat& format, uint64_t bits);

inline constexpr FloatFormat kDoubleFormat{11, 52};

}  // namespace warpsmith::ir
