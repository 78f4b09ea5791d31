#pragma once

#include "generators/random.h"
#include "ir/program.h"

namespace warpsmith {

// Edge values of the types that `program` loads, and values near its own constants.
InputSet GenerateInputs(const Program& program, Random& random);

}  // namespace warpsmith
