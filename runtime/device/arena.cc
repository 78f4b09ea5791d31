#include "runtime/device/arena.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::runtime {
namespace {

constexpr size_t kBand = 256;  // Also the alignment that cudaMalloc gives.
constexpr uint8_t kBandByte = 0xc7;

size_t EndOfBand(size_t end_of_buffer) {
  return ((end_of_buffer + kBand - 1) / kBand * kBand) + kBand;
}

}  // namespace

Arena::Arena(std::span<const ir::Launch> launches) {
  size_t size = 0;
  for (const ir::Launch& launch : launches) {
    std::vector<Region>& regions = regions_.emplace_back();
    for (const ir::Argument& argument : launch.arguments) {
      if (argument.kind == ir::Argument::kGlobalMap) size += kBand;
      regions.push_back({size + kBand, argument.bytes.size(), argument.has_buffer()});
      if (argument.has_buffer()) size = EndOfBand(size + kBand + argument.bytes.size());
    }
  }
  bytes_.assign(size, kBandByte);
  for (size_t launch = 0; launch < launches.size(); ++launch) {
    for (size_t i = 0; i < regions_[launch].size(); ++i) {
      if (regions_[launch][i].is_buffer)
        std::ranges::copy(launches[launch].arguments[i].bytes, &bytes_[OffsetOf(launch, i)]);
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
  for (size_t i = 0; i < regions_[launch].size(); ++i) {
    const auto [start, size, is_buffer] = regions_[launch][i];
    if (!is_buffer) continue;
    const size_t end = start + size;
    if (!intact(start - kBand, start) || !intact(end, EndOfBand(end))) {
      return {RunResult::kFault, Cat("a write outside the buffer of argument ", i), {}};
    }
    result.buffers.emplace_back(at(start), at(end));
  }
  return result;
}

}  // namespace warpsmith::runtime
