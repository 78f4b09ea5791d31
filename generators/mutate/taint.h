// What the builder keeps track of while it generates, worked out for a finished program.
#pragma once

#include "ir/program/program.h"

namespace warpsmith::generators {

// How often a value that may hold open bits steers a branch or an index, or goes to other threads.
// In C++ that could be undefined behaviour which the emulator cannot see.
int CountTaintedUses(const ir::Program& program, const ir::Build& build);

}  // namespace warpsmith::generators
