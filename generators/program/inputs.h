#pragma once

#include "ir/program/program.h"
#include "support/random.h"

namespace warpsmith::generators {

// Edge values of the types that `program` loads, and values near its own constants.
ir::InputSet GenerateInputs(const ir::Program& program, Random& random);
// With fresh input sets in place of those that it has.
ir::Case WithInputs(ir::Case test, Random& random);

}  // namespace warpsmith::generators
