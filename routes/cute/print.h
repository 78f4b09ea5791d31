// Prints a program as CuTe DSL. docs/cute.md describes the module.
#pragma once

#include <string>

#include "ir/program/program.h"

namespace warpsmith::routes {

// `program` must verify for the cute route.
std::string EmitCute(const ir::Program& program, const ir::Build& build);

}  // namespace warpsmith::routes
