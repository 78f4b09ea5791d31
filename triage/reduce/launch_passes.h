// Simpler launches of a kernel that has no IR behind it.
#pragma once

#include <span>
#include <vector>

#include "ir/launch/launch.h"

namespace warpsmith {

// Fewer threads, buffers cut to `reach`, and inputs zeroed: whole, and with `finely` also in parts.
std::vector<Launch> SimplerLaunches(const Launch& launch, std::span<const size_t> reach,
                                    bool finely);

}  // namespace warpsmith
