// Simpler launches of a kernel that has no IR behind it.
#pragma once

#include <span>
#include <vector>

#include "ir/launch/launch.h"

namespace warpsmith::triage {

// Fewer threads, buffers cut to `reach`, and inputs zeroed: whole, and with `finely` also in parts.
std::vector<ir::Launch> SimplerLaunches(const ir::Launch& launch, std::span<const size_t> reach,
                                        bool finely);

}  // namespace warpsmith::triage
