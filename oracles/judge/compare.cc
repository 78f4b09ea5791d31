#include "oracles/judge/compare.h"

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace warpsmith::oracles {
namespace {

// std::popcount would be a call.
uint32_t OnesIn(uint32_t byte) {
  const uint32_t pairs = byte - ((byte >> 1) & 0x55);
  const uint32_t nibbles = (pairs & 0x33) + ((pairs >> 2) & 0x33);
  return (nibbles + (nibbles >> 4)) & 15;
}

// With no branch, for the usual buffer that has no open bit and is right.
bool AreEqual(std::span<const Cell> cells, std::span<const uint8_t> bytes) {
  uint8_t differences = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    differences |= (cells[i].bits ^ bytes[i]) | cells[i].nan_tag;
  return differences == 0;
}

bool IsWrong(const Cell& cell, std::span<const uint8_t> from_here) {
  if (((cell.bits ^ from_here[0]) & ~cell.open) != 0) return true;
  if (cell.nan_tag == 0) return false;
  const ir::Type type = ir::NanTagType(cell.nan_tag);
  // A tf32 is read as the f32 that holds it, so its open low bits may carry the payload.
  return !Format(type == ir::Type::kTf32 ? ir::Type::kF32 : type)
              .IsNan(ReadLittleEndian(from_here.first(SizeOf(type))));
}

std::string LineAround(const Bytes& printed, size_t at) {
  constexpr size_t kMostBefore = 24;
  const std::string text(printed.begin(), printed.end());
  size_t first = at;
  while (first > 0 && at - first < kMostBefore && text[first - 1] != '\n') --first;
  return Quoted(text.substr(first, text.find_first_of(std::string("\n\0", 2), at) - first));
}

}  // namespace

std::vector<BytePlace> WrongBytes(const Buffers& expected, const std::vector<Bytes>& actual) {
  std::vector<BytePlace> wrong;
  for (size_t buffer = 0; buffer < expected.size(); ++buffer) {
    const std::span<const uint8_t> bytes = actual[buffer];
    // One side may lack a variable.
    if (bytes.size() != expected[buffer].size() || AreEqual(expected[buffer], bytes)) continue;
    for (size_t byte = 0; byte < bytes.size(); ++byte) {
      if (IsWrong(expected[buffer][byte], bytes.subspan(byte))) wrong.push_back({buffer, byte});
    }
  }
  return wrong;
}

bool IsNearly(const Buffers& expected, const std::vector<Bytes>& actual) {
  return std::ranges::all_of(WrongBytes(expected, actual), [&](const BytePlace& place) {
    const size_t at = place.byte / 2 * 2;
    if (at + 2 > actual[place.buffer].size()) return false;
    const ir::Value half = LoadValue(expected[place.buffer], at, 2);
    const auto distance = static_cast<int16_t>(
        ReadLittleEndian(std::span(actual[place.buffer]).subspan(at, 2)) - half.bits);
    return distance != 0 && std::abs(distance) <= 2 << std::countr_one(half.open);
  });
}

Buffers WithOpenBits(Buffers expected, const std::vector<Bytes>& open) {
  for (size_t buffer = 0; buffer < open.size(); ++buffer) {
    if (open[buffer].size() != expected[buffer].size()) continue;
    for (size_t byte = 0; byte < open[buffer].size(); ++byte) {
      if (open[buffer][byte] == 0) continue;
      expected[buffer][byte].open |= open[buffer][byte];
      CutNansAt(expected[buffer], byte);
      expected[buffer][byte].nan_tag = 0;
    }
  }
  return expected;
}

std::string Describe(const ir::Launch& launch, const Buffers& expected,
                     const std::vector<Bytes>& actual, BytePlace place) {
  const std::string name = launch.OutputName(place.buffer);
  if (launch.printed_bytes > 0 && place.buffer + 1 == expected.size()) {
    return Cat(name, launch.print_order == ir::PrintOrder::kFixed ? "" : ", sorted", ": expected ",
               LineAround(BitsOf(expected.back()), place.byte), ", got ",
               LineAround(actual.back(), place.byte));
  }
  const size_t first = place.byte / 4 * 4;
  const size_t count = std::min<size_t>(4, actual[place.buffer].size() - first);
  const auto cells = std::span(expected[place.buffer]).subspan(first, count);
  return Cat(name, ", byte ", first, ": expected ", MaskedHex(cells, BitsOf(cells)),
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

std::string ExcuseFor(const Subject& subject, size_t launch, const std::vector<BytePlace>& wrong) {
  if (subject.maybe_undefined.contains(launch))
    return "the source may be undefined on this launch: " + subject.maybe_undefined.at(launch);
  const auto may_be_padding = [&](BytePlace place) {
    return subject.maybe_padding.contains(place.buffer);
  };
  return !wrong.empty() && std::ranges::all_of(wrong, may_be_padding)
             ? subject.maybe_padding.at(wrong[0].buffer)
             : "";
}

BitCounts CountBits(std::span<const Cells> expected) {
  const auto stored_bit = std::bit_cast<uint32_t>(KnownCell(0, true));
  BitCounts counts;
  for (const Cells& cells : expected) {
    uint32_t written = 0;
    uint32_t open = 0;
    for (const Cell& cell : cells) {  // With no branch, so that it is vectorised.
      const auto word = std::bit_cast<uint32_t>(cell);
      const uint32_t stored = (word & stored_bit) != 0 ? 1 : 0;
      written += stored;
      open += stored * OnesIn((word >> 8) & 0xff);
    }
    counts.written += int64_t{8} * written;
    counts.checked += (int64_t{8} * written) - open;
  }
  return counts;
}

}  // namespace warpsmith::oracles
