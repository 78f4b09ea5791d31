// What the driver puts in constant bank 0, before the parameters.
#pragma once

#include "ir/launch/launch.h"
#include "oracles/machine/memory.h"
#include "oracles/sass_emulator/execute/choices.h"

namespace warpsmith::oracles::sass {

// Those that the interpreter does not know are left unwritten.
void FillDriverConstants(int arch, const ir::Launch& launch, size_t first_parameter,
                         const Choices& choices, Cells& bank);

}  // namespace warpsmith::oracles::sass
