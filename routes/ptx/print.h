// Prints programs as PTX. A program means what this PTX does.
#pragma once

#include <span>
#include <string>

#include "ir/program/program.h"

namespace warpsmith::routes {

// For a build that links, the text may hold two units, each from its own .version on.
std::string EmitPtx(std::span<const ir::Program* const> programs, const ir::Build& build);

// For the emulator alone: it also says what the build's options may change in the C++.
std::string EmitReferencePtx(const ir::Program& program, const ir::Build& build, int position);

}  // namespace warpsmith::routes
