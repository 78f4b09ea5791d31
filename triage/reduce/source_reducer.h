// Shrinks CUDA C++ with C-Vise, whose test is `warpsmith check`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ir/launch/launch.h"
#include "triage/reduce/watch.h"

namespace warpsmith::triage {

struct SourceReduction {
  std::vector<std::string> check;    // The command, less its file and launch.
  std::vector<ir::Launch> launches;  // None or one.
  std::string verdict;
  int jobs = 1;
  absl::Duration duration;
  Watch<std::string> watch = {};
};

// The error is NotFound if C-Vise is not installed. Nothing that it started outlives it.
absl::StatusOr<std::string> ReduceSource(const std::string& source, const SourceReduction& how);

}  // namespace warpsmith::triage
