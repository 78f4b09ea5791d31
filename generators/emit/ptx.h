// Prints programs as PTX. A program means what this PTX does.
#pragma once

#include <span>
#include <string>

#include "ir/program.h"

namespace warpsmith {

std::string EmitPtx(std::span<const Program* const> programs, const Arch& arch);

}  // namespace warpsmith
