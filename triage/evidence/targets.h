// Which targets have a bug.
#pragma once

#include <string>
#include <vector>

#include "triage/evidence/versions.h"

namespace warpsmith::triage {

// A target that is in neither cannot take the case, or could not be judged.
struct TargetResults {
  std::vector<std::string> fails = {};
  std::vector<std::string> passes = {};

  // As "fails on sm_100a sm_120a; passes on sm_80 sm_90a". Empty if none was tried.
  std::string text() const;
};

// Builds the case once for each target, and runs it on the interpreter, never on a GPU. It tries
// none if the interpreter does not show the failure itself, or if each try would take seconds.
absl::StatusOr<TargetResults> TryTargets(const Configuration& config, const Failure& failure);
// A user's PTX is given another .target, and is otherwise as it was.
absl::StatusOr<TargetResults> TryTargets(const Configuration& config,
                                         const FailingSubject& failure);

}  // namespace warpsmith::triage
