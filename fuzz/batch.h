// One batch of a campaign: generated cases that share a build and a module.
#pragma once

#include <cstdint>
#include <vector>

#include "fuzz/plan.h"
#include "triage/store.h"

namespace warpsmith {

inline constexpr int64_t kBatchSize = 64;

struct BatchResult {
  Totals totals;
  std::vector<Failure> failures;
};

// The name of the total that counts the cases which ran with this item of the coverage table.
std::string CoverageTotal(Route route, const std::string& item);

// Runs the cases from `first` to before `end`, counted within the batch, with the patterns of
// `avoided` taken out.
absl::StatusOr<BatchResult> RunBatch(const Testbed& testbed, const Assignment& assignment,
                                     int64_t first, int64_t end, const Causes& avoided);

}  // namespace warpsmith
