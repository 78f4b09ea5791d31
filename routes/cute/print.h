// Prints a program as CuTe DSL. docs/cute.md describes the module.
#pragma once

#include <string>

#include "ir/program/program.h"

namespace warpsmith {

// `program` must verify for the cute route.
std::string EmitCute(const Program& program, const Build& build);

}  // namespace warpsmith
