// What a launch leaves behind, taken from the emulator's memory.
#pragma once

#include <vector>

#include "oracles/ptx_emulator/emulator.h"

namespace warpsmith::oracles {

// Whether `value` points into a buffer or a variable, or into shared or local memory.
bool IsAddress(uint64_t value, const Kernel& kernel, const std::vector<Region>& regions);

// Whether it is a variable that the host can read after a launch. A compiler may do as it likes
// with its own constants, and with the static variables of a function.
bool IsVisibleToHost(const ptx::Symbol& symbol);

// In the order that Launch gives. An address that the kernel stored is open, as no two machines
// lay out their memory alike.
Buffers CollectOutputs(const Kernel& kernel, const ir::Launch& launch, std::vector<Region> regions,
                       const Printed& printed);

}  // namespace warpsmith::oracles
