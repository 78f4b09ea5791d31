#pragma once

#include <string>

#include "oracles/judge/testbed.h"

namespace warpsmith {

// Applies each op that `build` has, in each of its spellings, to edge values. Gives a line for
// each that is wrong.
std::string WrongSpellings(const oracles::Testbed& testbed, const ir::Build& build);

}  // namespace warpsmith
