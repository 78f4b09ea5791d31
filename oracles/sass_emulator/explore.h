// Machine code leaves some things to the chip. This runs a launch once for each choice that may
// matter.
#pragma once

#include "oracles/sass_emulator/decode/program.h"
#include "oracles/sass_emulator/execute/choices.h"
#include "runtime/device/executor.h"

namespace warpsmith::oracles::sass {

// `ptx` tells how long a kernel may run before it counts as endless.
runtime::RunResult Explore(const Program& program, const runtime::CubinImage::Kernel& kernel,
                           const ir::Launch& launch, std::string_view ptx);

// Those of the executions that Explore may try, the first one first.
std::vector<Choices> ChoicesThatAreTried();

}  // namespace warpsmith::oracles::sass
