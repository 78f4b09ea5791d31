// A value as the emulator knows it: its bits, and which of them the PTX ISA leaves open.
#pragma once

#include <bit>
#include <cstdint>

#include "ir/numeric/type.h"

namespace warpsmith::ir {

struct Value {
  // One legal value. Under `open` it holds what an H100 is most likely to give.
  uint64_t bits = 0;
  uint64_t open = 0;
  // Four bits a byte. A tag says that some NaN of a given type starts at that byte: its mantissa
  // is open, yet not zero. A tag goes when its NaN is cut apart.
  uint32_t nan_tags = 0;
  // The open bits may stem from a register or a byte that was never written.
  bool unwritten = false;
  // It stems from an inexact product that a compiler may fuse into a sum.
  bool unrounded = false;
};

// Tags run from 1; 0 is "no NaN starts here".
inline constexpr std::array kNanTagTypes = {Type::kF16, Type::kBf16, Type::kF32,
                                            Type::kF64, Type::kTf32, Type::kE5m2};
constexpr Type NanTagType(unsigned tag) { return kNanTagTypes[tag - 1]; }
constexpr unsigned NanTagAt(const Value& value, int byte) {
  return (value.nan_tags >> (4 * byte)) & 15;
}

// Any NaN of the scalar float `type`.
Value SomeNan(Type type);

// Whether every legal value of `value` is a NaN of the scalar float `type`.
bool IsSurelyNan(const Value& value, Type type);

// `width` bits from bit `first` on.
inline Value Slice(const Value& value, int first, int width) {
  const uint64_t mask = LowMask(width);
  Value part{(value.bits >> first) & mask, (value.open >> first) & mask};
  part.unrounded = value.unrounded;
  if (part.open == 0) return part;
  part.unwritten = value.unwritten;
  if (value.nan_tags == 0 || first % 8 != 0) return part;
  for (int byte = 0; byte < width / 8 && first / 8 + byte < 8; ++byte) {
    const unsigned tag = NanTagAt(value, first / 8 + byte);
    if (tag != 0 && byte + SizeOf(NanTagType(tag)) <= width / 8) part.nan_tags |= tag << (4 * byte);
  }
  return part;
}

// Puts `part` at bit `first` of `whole`, where `whole` is still zero.
inline void Place(const Value& part, int first, Value& whole) {
  whole.bits |= part.bits << first;
  whole.open |= part.open << first;
  if (first % 8 == 0) whole.nan_tags |= part.nan_tags << (first / 2);
  whole.unwritten = whole.unwritten || part.unwritten;
  whole.unrounded = whole.unrounded || part.unrounded;
}

// Widens a `type` to a register of `width` bits, by sign or by zero as the type says.
inline Value Extend(Value value, Type type, int width) {
  if (IsSigned(type) && width > Bits(type)) {
    value.bits = static_cast<uint64_t>(SignExtend(value.bits, Bits(type))) & LowMask(width);
    value.open = static_cast<uint64_t>(SignExtend(value.open, Bits(type))) & LowMask(width);
  }
  return value;
}

// The bits that differ anywhere between two magnitudes.
constexpr uint64_t BitsBetween(uint64_t a, uint64_t b) {
  return LowMask(static_cast<int>(std::bit_width(a ^ b)));
}

// `chosen`, when it might as well have been `other`.
Value Either(const Value& chosen, const Value& other);

}  // namespace warpsmith::ir
