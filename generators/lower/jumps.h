// For a language with no break, continue or return.
#pragma once

#include "ir/program/program.h"

namespace warpsmith::generators {

// Each jump sets flags instead, and what it would skip is under an `if`. A loop that only a break
// ends gets an `until`.
void RemoveJumps(ir::Program& lowered);

}  // namespace warpsmith::generators
