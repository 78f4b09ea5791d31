// From a seed to a case. The same seed and request give the same case on any machine.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/program/features.h"
#include "ir/program/program.h"

namespace warpsmith::generators {

ir::Case GenerateCase(uint64_t seed, const ir::FeatureRequest& request, const ir::Build& build);
// The features, size and mechanisms that the seed's kernel is drawn with, as tma=no and size=small.
// This costs far less than the kernel.
std::vector<std::string> TraitsOf(uint64_t seed, const ir::FeatureRequest& request,
                                  const ir::Build& build);

}  // namespace warpsmith::generators
