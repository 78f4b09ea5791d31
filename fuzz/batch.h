// One batch of a campaign: generated cases that share a build and a module.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/features.h"
#include "triage/store.h"

namespace warpsmith {

inline constexpr int64_t kBatchSize = 64;

// All that decides which cases a campaign makes.
struct Plan {
  uint64_t seed = 0;
  std::vector<Route> routes;
  FeatureRequest features;
  Arch arch;
  bool fast_compile = true;  // Whether the toolchain has --Ofast-compile.
  bool narrow_headers = false;
  double baseline_share = 0;  // Of batches, those that are also built at -O0 and -G.
};

struct BatchResult {
  Totals totals;
  std::vector<Failure> failures;
};

// The name of the total that counts the cases which ran with this item of the coverage table.
std::string CoverageTotal(Route route, const std::string& item);

// Runs the cases from `first` to before `end`, counted within batch number `batch`.
absl::StatusOr<BatchResult> RunBatch(const Testbed& testbed, const Plan& plan, int64_t batch,
                                     int64_t first, int64_t end);

}  // namespace warpsmith
