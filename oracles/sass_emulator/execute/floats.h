// The floats in operands, and the rounding of results.
#pragma once

#include "oracles/sass_emulator/execute/step.h"

namespace warpsmith::oracles::sass {

// With its part, its swizzle and its signs. An immediate has the upper word of a 64-bit type. The
// signs do nothing to a NaN of f64, nor with `spares_nans` to one of another scalar.
Pairs ReadNumber(Step& step, int number, ir::Type type, bool spares_nans = false);

// To the scalar `type`, with the instruction's rounding, .FTZ, .SAT and .RELU. A NaN has all its
// bits set but the sign.
uint64_t Round(const Instruction& in, ir::Type type, const ir::Real& exact);

// With the instruction's .FTZ.
inline uint64_t Flushed(const Instruction& in, ir::Type type, uint64_t bits) {
  return in.Has("FTZ") ? Format(type).Flush(bits) : bits;
}

// What f64 arithmetic gives when no operand is a NaN, but the result is.
inline constexpr uint64_t kInvalidDouble = 0xfff8'0000'0000'0000;
inline constexpr uint64_t kQuietBitOfDouble = uint64_t{1} << 51;

}  // namespace warpsmith::oracles::sass
