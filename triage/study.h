// The evidence on one reduced failure that grouping goes by.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "triage/explain/versions.h"
#include "triage/group/cause.h"
#include "triage/group/diagnose.h"

namespace warpsmith {

struct Study {
  Diagnosis diagnosis;
  std::string levels;
  std::vector<VersionResult> versions = {};
  std::vector<std::string> passing = {};
  Cause cause = {};  // With no id or title yet.
};

// `rigs` are all the toolchains to try. The pattern is generalised unless one of `known` has it.
absl::StatusOr<Study> StudyFailure(const Testbed& testbed, std::span<const Rig> rigs,
                                   const Failure& reduced, const Causes& known);

}  // namespace warpsmith
