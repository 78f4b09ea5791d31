// The common steps again, for threads in which no bit is open. Those are most of the emulator's
// work, so what a step has in common is worked out once, and only the bits are carried.
#pragma once

#include <span>

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

// Runs the step in those threads that it can, and gives the rest, which last until the next call.
std::span<const int> RunKnownStep(Machine& machine, const Step& step, std::span<const int> threads);

}  // namespace warpsmith
