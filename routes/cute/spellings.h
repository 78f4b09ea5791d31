// The ops and instructions that CuTe DSL has its own words for. It holds all others as inline PTX.
#pragma once

#include "generators/lower/lower.h"

namespace warpsmith::routes {

// Expressions over $0 to $3. Each takes scalars and vectors alike.
std::span<const std::string> CuteSpellings(const ir::Op& op);

// A call with the operands of the instruction's PTX. Empty if there is none.
std::string CuteCall(const ir::Instruction& instruction);

extern const generators::TmaAtoms kCuteAtoms;

}  // namespace warpsmith::routes
