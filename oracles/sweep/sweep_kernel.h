// The GPU's side of an exhaustive sweep.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ir/launch/launch.h"
#include "oracles/sweep/host_hash.h"
#include "oracles/sweep/targets.h"

namespace warpsmith::oracles {

// CUDA C++ with one kernel for each target.
std::string SweepSource(std::span<const SweepTarget> targets);

// Each gives 8 bytes for a chunk, or for an input of one chunk.
ir::Launch HashLaunch(const HashPlan& plan, int kernel);
ir::Launch ValuesLaunch(const HashPlan& plan, int kernel, uint64_t chunk);

}  // namespace warpsmith::oracles
