// Takes a user's failing .ptx or .cu file to what is filed of it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "triage/store/bug_tracker.h"

namespace warpsmith::triage {

struct GivenKernel {
  FailingSubject failure;    // The source of a .cu file needs no header and no -D.
  std::string kernel = {};   // Its name.
  bool keeps_launch = true;  // The user gave it.
};

struct Instruments {
  Path nvdisasm;
  std::optional<runtime::DeviceInfo> gpu;  // If that shows the failure.
};

// PTX is reduced, and so is the PTX of C++ if ptxas is at fault. `own` fails it.
absl::StatusOr<Filing> ReduceAndStudy(const GivenKernel& given, const Configuration& own,
                                      std::span<const Configuration> all, const BugTracker& bugs,
                                      const Instruments& instruments);

}  // namespace warpsmith::triage
