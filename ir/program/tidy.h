// Rewrites that keep what a case computes.
#pragma once

#include "ir/program/program.h"

namespace warpsmith::ir {

// Drops statements that cannot change an output.
void RemoveDeadCode(Program& program);

// Drops unused variables, tensors and tiles, with their inputs. Turns a tensor that is only ever
// used element by element into scalars, and numbers the variables in the order of first use.
void Compact(Case& test);

}  // namespace warpsmith::ir
