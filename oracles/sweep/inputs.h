// The inputs of an exhaustive sweep and the hash of its results. The host and the GPU must agree
// on both, so this code is compiled here and also handed to NVRTC as text.
#pragma once

#include <cstdint>

#define WARPSMITH_ON_BOTH
#define WARPSMITH_SHARED_CODE(...) \
  __VA_ARGS__                      \
  inline constexpr const char* kSweepSharedCode = #__VA_ARGS__;

namespace warpsmith::oracles {

// clang-format off
WARPSMITH_SHARED_CODE(
  constexpr uint64_t kBoundaryInputs = uint64_t{1} << 23;
  constexpr uint64_t kWideInputs = kBoundaryInputs + (uint64_t{1} << 26);

  // Each operand takes every value once, no two are ever equal, and an aligned run stays one.
  template <class Word> WARPSMITH_ON_BOTH Word NarrowOperand(Word index, uint64_t operand) {
    return index ^ (operand * 0x9e3779b1);
  }

  template <class Word> WARPSMITH_ON_BOTH Word Scramble(Word x) {
    x *= 0xbf58476d1ce4e5b9;
    return x ^ (x >> 29);
  }

  // A chunk's hash is the sum of these.
  template <class Word> WARPSMITH_ON_BOTH Word HashTerm(Word result, Word index) {
    return Scramble(result ^ (index << 32) ^ (index >> 3));
  }

  // The first inputs put a tie, its two neighbours and an exact value at every bit position of
  // every exponent, under kept bits that are even, odd, about to carry, or random. The rest are
  // random, and half of those floats are near the range of f32.
  WARPSMITH_ON_BOTH inline uint64_t WideOperand(uint64_t index, uint64_t operand, bool is_float) {
    index = (index + (operand * 0x1234567)) % kWideInputs;
    const uint64_t noise = Scramble(Scramble(Scramble(index + 1)));
    const uint64_t mantissa = (uint64_t{1} << 52) - 1;
    if (index >= kBoundaryInputs) {
      if (!is_float) return (noise >> (index >> 1 & 63)) ^ (0 - (index & 1));
      return (index & 1) == 0 ? noise : (noise & ~(uint64_t{2047} << 52)) | (863 + ((index >> 1) % 320)) << 52;
    }
    const uint64_t position = index >> 5 & 63;
    const uint64_t exponent = index >> 11 & 2047;
    const uint64_t sign = index >> 22;
    const uint64_t kept = (index & 4) != 0 ? noise : (index & 3) - 2;
    const uint64_t half = uint64_t{1} << position;
    const uint64_t bits = (kept << position << 1) + ((index >> 3 & 3) == 3 ? 0 : half + (index >> 3 & 3) - 1);
    if (is_float) return sign << 63 | exponent << 52 | (bits & mantissa);
    const uint64_t top = uint64_t{1} << (exponent & 63);
    const uint64_t magnitude = top | (bits & (top - 1));
    return sign != 0 ? 0 - magnitude : magnitude;
  }
)
// clang-format on

}  // namespace warpsmith::oracles
