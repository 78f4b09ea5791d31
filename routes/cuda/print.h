// Prints programs as CUDA C++ that is free of undefined behaviour and means what their PTX does.
#pragma once

#include <span>
#include <string>

#include "ir/program/program.h"

namespace warpsmith::routes {

// For a build that links, the text may hold two units. Each is compiled with this macro set to its
// number, 1 or 2; with no value it is one unit.
inline constexpr const char* kUnitMacro = "WARPSMITH_UNIT";

std::string EmitCuda(std::span<const ir::Program* const> programs, const ir::Build& build);

}  // namespace warpsmith::routes
