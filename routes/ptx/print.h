// Prints programs as PTX. A program means what this PTX does.
#pragma once

#include <span>
#include <string>

#include "ir/program/program.h"

namespace warpsmith {

// For a build that links, the text may hold two units, each from its own .version on.
std::string EmitPtx(std::span<const Program* const> programs, const Build& build);

// For the emulator alone: it also says what the build's options may change in the C++.
std::string EmitReferencePtx(const Program& program, const Build& build, int position);

}  // namespace warpsmith
