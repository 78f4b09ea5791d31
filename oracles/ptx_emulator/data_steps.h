// The steps that compute or move values, and never make a thread wait or jump.
#pragma once

#include <span>

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

void RunDataStep(Machine& machine, const Step& step, std::span<const int> threads);

}  // namespace warpsmith
