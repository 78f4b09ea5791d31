#pragma once

#include <string>
#include <vector>

#include "oracles/screen.h"

namespace warpsmith {

// Cases that together apply each generated op in each of its C++ spellings to edge values.
std::vector<Trial> EverySpelling();

// Screens them, and names the ops that are wrong.
std::vector<std::string> WrongSpellings(const Testbed& testbed, const std::vector<Trial>& trials,
                                        const Build& build);

}  // namespace warpsmith
