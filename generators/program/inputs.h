#pragma once

#include "ir/program/program.h"
#include "support/random.h"

namespace warpsmith {

// Edge values of the types that `program` loads, and values near its own constants.
InputSet GenerateInputs(const Program& program, Random& random);
// With fresh input sets in place of those that it has.
Case WithInputs(Case test, Random& random);

}  // namespace warpsmith
