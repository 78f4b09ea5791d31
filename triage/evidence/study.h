// The evidence on one reduced failure that grouping goes by. It depends on no other failure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "triage/evidence/diagnose.h"
#include "triage/evidence/dissect.h"
#include "triage/evidence/versions.h"
#include "triage/group/cause.h"

namespace warpsmith::triage {

struct Study {
  Levels levels = {};  // Those that fail.
  std::vector<VersionResult> versions = {};
  Dissection dissection = {};
  Diagnosis diagnosis = {};  // Only of a .ws case.
  Cause cause = {};          // With no id or title yet.
};

// `configs` are all the toolchains to try. Without nvdisasm, no first wrong instruction is sought.
absl::StatusOr<Study> StudyFailure(const oracles::Testbed& testbed,
                                   std::span<const Configuration> configs,
                                   const FailingSubject& reduced, const Path& nvdisasm);
// Its cause also has a pattern, by which other programs are searched for the bug.
absl::StatusOr<Study> StudyFailure(const oracles::Testbed& testbed,
                                   std::span<const Configuration> configs, const Failure& reduced,
                                   const Path& nvdisasm);

}  // namespace warpsmith::triage
