// Finds ops near those of a reduced case that are compiled rightly in the same place.
#pragma once

#include <string>
#include <vector>

#include "triage/evidence/diagnose.h"

namespace warpsmith::triage {

// Each is as "neg.s32 for neg.s16". They are tried with many threads, and many inputs.
absl::StatusOr<std::vector<std::string>> FindRightForms(const oracles::Testbed& testbed,
                                                        const Failure& reduced,
                                                        const Diagnosis& diagnosis);

}  // namespace warpsmith::triage
