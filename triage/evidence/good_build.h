// Finds the build that a failure is shown beside.
#pragma once

#include <optional>

#include "oracles/judge/verdict.h"
#include "routes/reproducer.h"

namespace warpsmith {

// Tries other levels, and then other sources: `workaround`, if it has one, and respelled PTX.
absl::StatusOr<std::optional<GoodBuild>> FindGoodBuild(const Testbed& testbed,
                                                       const Subject& subject, const Build& bad,
                                                       const Verdict& verdict,
                                                       const GoodBuild& workaround = {});

}  // namespace warpsmith
