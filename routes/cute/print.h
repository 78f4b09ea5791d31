// Prints a program as CuTe DSL. docs/cute.md describes the module.
#pragma once

#include <string>

#include "ir/program/program.h"

namespace warpsmith {

// `program` must verify for the cute route.
std::string EmitCute(const Program& program, const Build& build);

// The same program, written so as to leave least to the DSL: each op as inline PTX, each access by
// elements, and no extern function.
Program PlainlyForCute(Program program);

bool IsCuteSource(const std::string& source);

}  // namespace warpsmith
