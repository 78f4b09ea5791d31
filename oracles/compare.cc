#include "oracles/compare.h"

#include <algorithm>
#include <bit>

#include "ir/text.h"

namespace warpsmith {
namespace {

bool IsWrong(const Cell& cell, std::span<const uint8_t> from_here) {
  if (((cell.bits ^ from_here[0]) & ~cell.open) != 0) return true;
  if (cell.nan_tag == 0) return false;
  const Type type = NanTagType(cell.nan_tag);
  // A tf32 is read as the f32 that holds it, so its open low bits may carry the payload.
  return !Format(type == Type::kTf32 ? Type::kF32 : type)
              .IsNan(ReadLittleEndian(from_here.first(SizeOf(type))));
}

}  // namespace

std::vector<BytePlace> WrongBytes(const Buffers& expected, const std::vector<Bytes>& actual) {
  std::vector<BytePlace> wrong;
  for (size_t buffer = 0; buffer < expected.size(); ++buffer) {
    const std::span<const uint8_t> bytes = actual[buffer];
    for (size_t byte = 0; byte < bytes.size(); ++byte) {
      if (IsWrong(expected[buffer][byte], bytes.subspan(byte))) wrong.push_back({buffer, byte});
    }
  }
  return wrong;
}

std::string Describe(const Buffers& expected, const std::vector<Bytes>& actual, BytePlace place) {
  const size_t first = place.byte / 4 * 4;
  const size_t count = std::min<size_t>(4, actual[place.buffer].size() - first);
  const auto cells = std::span(expected[place.buffer]).subspan(first, count);
  return Cat("buffer ", place.buffer, ", byte ", first, ": expected ",
             MaskedHex(cells, BitsOf(cells)),
             expected[place.buffer][place.byte].nan_tag != 0 ? " (a NaN)" : "", ", got ",
             ToHex(std::span(actual[place.buffer]).subspan(first, count)));
}

std::string MaskedHex(std::span<const Cell> expected, std::span<const uint8_t> bytes) {
  std::string text = ToHex(bytes);
  for (size_t i = 0; i < expected.size(); ++i) {
    if (expected[i].open != 0) text[2 * i] = text[(2 * i) + 1] = '?';
  }
  return text;
}

BitCounts CountBits(const Buffers& expected) {
  BitCounts counts;
  for (const Cells& cells : expected) {
    for (const Cell& cell : cells) {
      if (!cell.stored) continue;
      counts.written += 8;
      counts.checked += 8 - std::popcount(cell.open);
    }
  }
  return counts;
}

}  // namespace warpsmith
