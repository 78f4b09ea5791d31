// What the driver puts in constant bank 0, before the parameters.
#pragma once

#include "ir/launch/launch.h"
#include "oracles/machine/memory.h"

namespace warpsmith::oracles::sass {

// Of a pointer.
Cells AddressCells(uint64_t address, bool is_open);

// Those that the interpreter does not know are left unwritten.
void FillDriverConstants(int arch, const ir::Launch& launch, size_t first_parameter,
                         uint64_t stack_top, bool opens_addresses, Cells& bank);

}  // namespace warpsmith::oracles::sass
