#pragma once

#include <string>

#include "oracles/judge/testbed.h"

namespace warpsmith {

// Applies each op that `build` has, in each of its spellings, to edge values. Gives a line for
// each that is wrong.
std::string WrongSpellings(const Testbed& testbed, const Build& build);

}  // namespace warpsmith
