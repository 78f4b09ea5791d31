// One batch of a campaign: generated cases that share a build and a module.
#pragma once

#include <vector>

#include "fuzz/campaign/trials.h"

namespace warpsmith::fuzz {

struct BuiltModule {
  std::vector<ir::Case> cases;   // Of one build.
  std::vector<bool> has_failed;  // For each case.
  std::string ptx;
  std::string cubin;
  std::string baseline_cubin = {};
};

struct BatchResult {
  // Takes a suspect that was judged again. If it did not fail then, it is flaky.
  void Add(triage::Failure failure);

  triage::Totals totals;
  std::vector<triage::Failure> failures;
  std::vector<runtime::Signals> signals;  // For each case.
  std::vector<std::string> units;         // If it is guided: those of the cases that did not fail.
  std::vector<BuiltModule> modules;       // If the order keeps them.
};

// The name of the total that counts the cases which ran with this item of the coverage table.
std::string CoverageTotal(const ir::Language& language, const std::string& item);

absl::StatusOr<BatchResult> RunBatch(const oracles::Testbed& testbed, BatchOrder order);

}  // namespace warpsmith::fuzz
