#include "triage/reduce/launch_passes.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::triage {
namespace {

// Buffers over this are only cut and zeroed whole, as each candidate is a copy of all.
constexpr size_t kMostBytesInParts = 1 << 16;
constexpr size_t kMostParts = 32;

void SetBytes(ir::Argument& argument, Bytes bytes) {
  const bool zero = std::ranges::count(bytes, 0) == std::ssize(bytes);
  argument.recipe = zero ? Cat("zeros:", bytes.size()) : "";
  argument.bytes = std::move(bytes);
}

void AddZeroed(const ir::Launch& launch, size_t position, size_t length,
               std::vector<ir::Launch>& simpler) {
  const Bytes& bytes = launch.arguments[position].bytes;
  for (size_t first = 0; first < bytes.size(); first += length) {
    Bytes zeroed = bytes;
    std::ranges::fill(std::span(zeroed).subspan(first, std::min(length, bytes.size() - first)), 0);
    if (zeroed != bytes)
      SetBytes(simpler.emplace_back(launch).arguments[position], std::move(zeroed));
  }
}

}  // namespace

std::vector<ir::Launch> SimplerLaunches(const ir::Launch& launch, std::span<const size_t> reach,
                                        bool finely) {
  std::vector<ir::Launch> simpler;
  if (ir::Volume(launch.grid) > ir::Volume(launch.cluster))
    simpler.emplace_back(launch).grid = launch.cluster;
  for (const uint32_t threads : {1U, 2U, 32U, launch.block[0] / 2}) {
    if (threads > 0 && threads < ir::Volume(launch.block))
      simpler.emplace_back(launch).block = {threads, 1, 1};
  }
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Bytes& bytes = launch.arguments[i].bytes;
    const size_t used = (std::max<size_t>(reach[i], 1) + 15) / 16 * 16;
    if (launch.arguments[i].kind == ir::Argument::kBuffer && used < bytes.size())
      SetBytes(simpler.emplace_back(launch).arguments[i],
               {bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(used)});
    AddZeroed(launch, i, std::max<size_t>(bytes.size(), 1), simpler);
  }
  for (size_t i = 0; i < launch.arguments.size() && finely; ++i) {
    const size_t size = launch.arguments[i].bytes.size();
    for (size_t length = size / 2;
         length > 0 && length * kMostParts >= size && size <= kMostBytesInParts; length /= 2)
      AddZeroed(launch, i, length, simpler);
  }
  return simpler;
}

}  // namespace warpsmith::triage
