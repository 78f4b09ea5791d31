// A table of what a GPU gave, which pins the reference in tests that have no GPU.
#pragma once

#include <span>
#include <string>

#include "oracles/judge/testbed.h"
#include "oracles/sweep/targets.h"

namespace warpsmith::oracles {

// A line for each target: its op, and then entries such as "3f800000,40000000:3840", in hex.
absl::StatusOr<std::string> RecordResults(const Testbed& testbed,
                                          std::span<const SweepTarget> targets);

}  // namespace warpsmith::oracles
