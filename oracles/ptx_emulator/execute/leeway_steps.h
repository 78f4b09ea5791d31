// Ops of a kernel in which some results are only known to lie in a range: approximate ones, and
// those that a compiler may flush or fuse.
#pragma once

#include <array>

#include "oracles/ptx_emulator/step.h"

namespace warpsmith::oracles {

// The step's op, with only the bits open that the ranges of `in` and its own leeway can change.
ir::Value ApplyWithLeeway(const Step::Compute& step, std::array<ir::Value, ir::kMaxOperands> in);

}  // namespace warpsmith::oracles
