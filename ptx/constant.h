// Literals, and the constant expressions that are made of them.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/scanner.h"

namespace warpsmith::ptx {

struct Constant {
  // Only a literal that starts with 0f is an f32. All else has 64 bits.
  enum Kind : uint8_t { kSigned, kUnsigned, kFloat32, kFloat64 };

  Kind kind = kSigned;
  uint64_t bits = 0;

  bool is_integer() const { return kind <= kUnsigned; }
};

inline constexpr std::string_view kWarpSizeName = "WARP_SZ";

Constant ReadConstant(Scanner& in);
// An expression that must be an integer.
uint64_t ReadInteger(Scanner& in);
// One integer literal, as directives and the sizes of arrays take.
uint64_t ReadCount(Scanner& in, uint64_t highest);

// The f32 that an f64 constant stands for where an f32 is wanted.
uint32_t NarrowedToFloat32(uint64_t bits);

}  // namespace warpsmith::ptx
