// Widens a pattern to the ops, types, modifiers and constants that fail in the same way.
#pragma once

#include <string>
#include <vector>

#include "triage/evidence/diagnose.h"
#include "triage/group/cause.h"

namespace warpsmith::triage {

struct Generalisation {
  Pattern pattern;
  std::vector<std::string> passing;  // Near variants that were right, as "neg.s32 for neg.s16".
};

// A variant counts if it fails, passes with the pattern's workaround, and does at -O0 what the case
// does. `levels` are those at which the case fails. At `deadline` it gives what it has by then.
absl::StatusOr<Generalisation> Generalise(const oracles::Testbed& testbed, const Failure& reduced,
                                          const Diagnosis& diagnosis, const Levels& levels,
                                          absl::Time deadline);

}  // namespace warpsmith::triage
