// The evidence on one reduced failure that grouping goes by.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "triage/evidence/diagnose.h"
#include "triage/evidence/versions.h"
#include "triage/group/cause.h"

namespace warpsmith::triage {

struct Study {
  Diagnosis diagnosis;
  Levels levels;  // Those that fail.
  std::vector<VersionResult> versions = {};
  std::vector<std::string> passing = {};
  Cause cause = {};  // With no id or title yet.
};

// `configs` are all the toolchains to try. The pattern is generalised unless one of `known` has it.
absl::StatusOr<Study> StudyFailure(const oracles::Testbed& testbed,
                                   std::span<const Configuration> configs, const Failure& reduced,
                                   const Causes& known);

}  // namespace warpsmith::triage
