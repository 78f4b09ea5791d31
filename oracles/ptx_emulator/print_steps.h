// printf, as the driver formats it on the host.
#pragma once

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

// A GPU keeps calls in a ring of 1 MiB, and overwrites the oldest. These are safely within it.
inline constexpr size_t kMostPrintedBytes = size_t{1} << 17;
inline constexpr int64_t kMostPrintCalls = 2048;

// Adds one call's text to the machine's report.
void RunPrint(Machine& machine, const Step& step, int thread);

}  // namespace warpsmith
