#include "runtime/arena.h"

#include <algorithm>

#include "ir/text.h"

namespace warpsmith {
namespace {

constexpr size_t kBand = 256;  // Also the alignment that cudaMalloc gives.
constexpr uint8_t kBandByte = 0xc7;

size_t EndOfBand(size_t end_of_buffer) {
  return ((end_of_buffer + kBand - 1) / kBand * kBand) + kBand;
}

}  // namespace

Arena::Arena(std::span<const Launch> launches) : launches_(launches) {
  for (const Launch& launch : launches) {
    std::vector<size_t>& offsets = offsets_.emplace_back();
    for (const Argument& argument : launch.arguments) {
      if (argument.kind == Argument::kGlobalMap) bytes_.resize(bytes_.size() + kBand);
      offsets.push_back(bytes_.size() + kBand);
      if (!argument.has_buffer()) continue;
      bytes_.resize(offsets.back(), kBandByte);
      bytes_.insert(bytes_.end(), argument.bytes.begin(), argument.bytes.end());
      bytes_.resize(EndOfBand(bytes_.size()), kBandByte);
    }
  }
}

size_t Arena::MapOffsetOf(size_t launch, size_t argument) const {
  return OffsetOf(launch, argument) - (2 * kBand);
}

RunResult Arena::Collect(size_t launch) const {
  const auto at = [&](size_t offset) { return bytes_.begin() + static_cast<ptrdiff_t>(offset); };
  const auto intact = [&](size_t from, size_t to) {
    return std::all_of(at(from), at(to), [](uint8_t byte) { return byte == kBandByte; });
  };
  RunResult result;
  const std::vector<Argument>& arguments = launches_[launch].arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].has_buffer()) continue;
    const size_t start = OffsetOf(launch, i);
    const size_t end = start + arguments[i].bytes.size();
    if (!intact(start - kBand, start) || !intact(end, EndOfBand(end))) {
      return {RunResult::kFault, Cat("a write outside the buffer of argument ", i), {}};
    }
    result.buffers.emplace_back(at(start), at(end));
  }
  return result;
}

}  // namespace warpsmith
