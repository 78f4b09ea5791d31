// From a seed to a case. The same seed and request give the same case on any machine.
#pragma once

#include <cstdint>

#include "ir/program/features.h"
#include "ir/program/program.h"

namespace warpsmith {

Case GenerateCase(uint64_t seed, const FeatureRequest& request, const Build& build);

}  // namespace warpsmith
