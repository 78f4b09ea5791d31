// What options such as --use_fast_math let a compiler do to an op.
#pragma once

#include <span>
#include <string_view>

#include "ir/ops/op.h"

namespace warpsmith::ir {

struct Leeway {
  bool fuse = false;         // Keep a product unrounded for the sum that takes it.
  bool flush = false;        // Take a subnormal f32 as zero.
  bool approximate = false;  // Of a division or a root.

  bool any() const { return fuse || flush || approximate; }
};

// How the PTX that serves as a reference says so, after an opcode. Only the emulator reads these.
inline constexpr std::string_view kMayFuse = ".may_fuse";
inline constexpr std::string_view kMayFlush = ".may_flush";

// Whether the option could reach such an op at all.
bool CanFuse(const Op& op);
bool CanFlush(const Op& op);

// Whether it is a sum or a product that names no rounding, which ptxas itself may fuse.
bool IsUnrounded(const Op& op);
// The form of such an op that rounds to nearest, and any other op as it is.
const Op* Rounded(const Op& op);

// The result of an approximate op that is `skew` times its error bound away from the true one.
Value SkewedResult(const Op& op, std::span<const Value> in, double skew);

// The most that any of its spellings gives.
Leeway LeewayOf(const Op& op, const Build& build);
Leeway LeewayOf(const Op& op, const Build& build, std::string_view spelling);

}  // namespace warpsmith::ir
