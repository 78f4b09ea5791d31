// The optimisation levels at which a case fails.
#pragma once

#include <set>
#include <string>

#include "ir/target/build.h"

namespace warpsmith::triage {

using Levels = std::set<ir::Level>;

// As "-O1 -O2 -O3" or "-G -O3".
std::string ToString(const Levels& levels);
absl::StatusOr<Levels> ParseLevels(const std::string& text);

}  // namespace warpsmith::triage
