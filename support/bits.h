// Bit and byte helpers. Bytes are little-endian, as on the GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::inline support {

using Uint128 = __uint128_t;
using Int128 = __int128_t;
using Bytes = std::vector<uint8_t>;

constexpr uint64_t LowMask(int bits) {
  return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
}

constexpr int64_t SignExtend(uint64_t value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

template <typename Integer>
constexpr Integer RoundUp(Integer value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

uint64_t ReadLittleEndian(std::span<const uint8_t> bytes);
void WriteLittleEndian(uint64_t value, std::span<uint8_t> bytes);
Bytes LittleEndianBytes(uint64_t value, int size);

std::string ToHex(std::span<const uint8_t> bytes);
std::optional<Bytes> FromHex(std::string_view digits);

// Digits alone, with no prefix or sign.
std::optional<uint64_t> ParseDigits(std::string_view text, int base);
// Decimal or 0x-prefixed, with no sign.
std::optional<uint64_t> ParseUnsigned(std::string_view text);

// FNV-1a, which is the same on every machine and in every release.
uint64_t StableHash(std::string_view text);

}  // namespace warpsmith::inline support
