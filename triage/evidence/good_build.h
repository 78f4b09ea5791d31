// The build that a failure is shown beside: as like the bad one as can be, and right.
#pragma once

#include <optional>
#include <string>

#include "oracles/judge/verdict.h"

namespace warpsmith {

struct GoodBuild {
  Build build;
  std::string source = {};  // In the language of its route. Empty if it is the bad build's.
  std::string change = {};  // What differs in the source.
};

// Tries other levels, and then other sources: `workaround`, if it has one, and respelled PTX.
absl::StatusOr<std::optional<GoodBuild>> FindGoodBuild(const Testbed& testbed,
                                                       const Subject& subject, const Build& bad,
                                                       const Verdict& verdict,
                                                       const GoodBuild& workaround = {});

}  // namespace warpsmith
