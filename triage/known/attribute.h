// Tells whether a failure is a known bug without reducing it, and keeps known bugs out of kernels.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "triage/evidence/versions.h"
#include "triage/group/cause.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

struct Attribution {
  std::string cause = {};  // Its id, or empty if none was proven.
  // Else, if it still fails with every known pattern taken out: that case.
  std::optional<ir::Case> cleared = {};
};

// A cause is proven if the failure passes with that cause's patterns taken out, still fails after
// as many edits elsewhere, and fails at the levels and in those of `configs` that the cause does.
// No other cause may pass those tests. Of the verdict it needs only the kind and the stage. A crash
// goes by where it faults. If that cannot be told, a pattern with no workaround is taken out by
// dropping statements, or in a kernel that runs by loading their results.
absl::StatusOr<Attribution> Attribute(const oracles::Testbed& testbed,
                                      std::span<const Configuration> configs,
                                      const Failure& failure, const Causes& causes);

// Those that could give this verdict.
Causes CausesOf(oracles::VerdictClass verdict, Causes causes);
// Whether the program has a pattern of theirs that has a workaround, or one that has none.
bool HasPattern(const ir::Program& program, const Causes& causes, bool with_workaround);

// The case with their patterns worked around, and those with no workaround broken up. Nothing if it
// has none.
std::optional<ir::Case> Avoiding(const ir::Case& test, const Causes& causes);

}  // namespace warpsmith::triage
