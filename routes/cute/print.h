// Prints a program as CuTe DSL. docs/cute.md describes the module.
#pragma once

#include <span>
#include <string>

#include "ir/program/program.h"

namespace warpsmith::routes {

// One module, with a kernel for each program. They must verify for the cute route.
std::string EmitCute(std::span<const ir::Program* const> programs, const ir::Build& build);

}  // namespace warpsmith::routes
