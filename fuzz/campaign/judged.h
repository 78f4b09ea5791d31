// Counts, by target, the kernels whose machine code was judged, and what cost the rest.
#pragma once

#include <span>

#include "oracles/judge/screen.h"
#include "triage/store/store.h"

namespace warpsmith::fuzz {

// The names of the totals start with these. The first two go on with a target, and the last with a
// target, a space and a reason.
inline constexpr const char* kKernelsOfTarget = "target_";
inline constexpr const char* kJudgedOfTarget = "judged_";
inline constexpr const char* kUnjudgedOfTarget = "unjudged_";

// A kernel that fails to compile is judged too.
void CountJudged(std::span<const oracles::Trial> trials, const ir::Build& build,
                 std::span<const oracles::TrialModule> modules,
                 std::span<const oracles::Screened> screened, triage::Totals& totals);

}  // namespace warpsmith::fuzz
