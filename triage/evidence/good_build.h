// Finds the build that a failure is shown beside.
#pragma once

#include <optional>

#include "oracles/judge/verdict.h"
#include "routes/reproducer.h"

namespace warpsmith::triage {

// Tries other levels, and then other sources: `workaround`, if it has one, and respelled PTX.
absl::StatusOr<std::optional<routes::GoodBuild>> FindGoodBuild(
    const oracles::Testbed& testbed, const oracles::Subject& subject, const ir::Build& bad,
    const oracles::Verdict& verdict, const routes::GoodBuild& workaround = {});

}  // namespace warpsmith::triage
