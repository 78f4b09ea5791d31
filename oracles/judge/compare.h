// Holds a result against the emulator's, skipping just the bits that the ISA leaves open.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oracles/judge/subject.h"

namespace warpsmith::oracles {

struct BytePlace {
  size_t buffer = 0;
  size_t byte = 0;

  auto operator<=>(const BytePlace&) const = default;
};

// In order. Where some NaN is expected and a number comes, the number's first byte is wrong.
std::vector<BytePlace> WrongBytes(const Buffers& expected, const std::vector<Bytes>& actual);

// Whether each wrong half of a word is within a few of its last known bit, as rounding may make it.
bool IsNearly(const Buffers& expected, const std::vector<Bytes>& actual);

// With the bits open too that an interpreter cannot tell, as RunResult::open gives them.
Buffers WithOpenBits(Buffers expected, const std::vector<Bytes>& open);

// As "buffer 0, byte 4: expected 0080ffff, got 00800000", for the 32-bit word around `place`.
std::string Describe(const ir::Launch& launch, const Buffers& expected,
                     const std::vector<Bytes>& actual, BytePlace place);

// Hex of `bytes`, with ?? for each that has an open bit in `expected`.
std::string MaskedHex(std::span<const Cell> expected, std::span<const uint8_t> bytes);

// Why a front end may rightly be `wrong` in that launch of a user's kernel. Empty if it may not.
std::string ExcuseFor(const Subject& subject, size_t launch, const std::vector<BytePlace>& wrong);

struct BitCounts {
  int64_t written = 0;  // By the kernel.
  int64_t checked = 0;  // Those of them that are not open.
};
BitCounts CountBits(std::span<const Cells> expected);

}  // namespace warpsmith::oracles
