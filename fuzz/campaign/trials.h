// The cases of a batch, each with its right answer.
#pragma once

#include <algorithm>
#include <climits>
#include <ctime>
#include <vector>

#include "fuzz/campaign/budget.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/guidance/guide.h"
#include "oracles/judge/screen.h"
#include "triage/store/store.h"

namespace warpsmith::fuzz {

inline constexpr int64_t kBatchSize = 64;
constexpr int64_t BatchesOf(int64_t cases) { return (cases + kBatchSize - 1) / kBatchSize; }
// How many of a campaign's `cases` are in this batch. Zero or less past the last one.
constexpr int64_t CasesIn(int64_t batch, int64_t cases) {
  return std::min(kBatchSize, cases - (batch * kBatchSize));
}

struct BatchOrder {
  Assignment assignment;
  int64_t first = 0;  // Counted within the batch, as is `end`.
  int64_t end = kBatchSize;
  triage::Causes avoided = {};  // Their patterns are taken out.
  bool is_run = true;           // False if its kernels are only compiled.
  bool guided = false;
  std::vector<Pick> picks = {};   // The first cases are mutants of these.
  bool keeps_modules = false;     // For another machine to run.
  bool confirms = true;           // If not, suspects are only counted.
  int hangs_to_follow = INT_MAX;  // Further kernels that are slow in ptxas are not judged.
  Budget budget = {};             // Fresh cases lean to the traits that it favours.
};

// Adds this thread's CPU time to totals.
class CpuClock {
 public:
  explicit CpuClock(triage::Totals& totals) : totals_(totals) {}

  void Charge(const std::string& purpose, absl::Duration time) {
    totals_["microseconds_" + purpose] += absl::ToInt64Microseconds(time);
  }
  // The time since the last such call went to `purpose`.
  void Charge(const std::string& purpose) {
    const absl::Duration before = std::exchange(last_, Now());
    Charge(purpose, last_ - before);
  }

 private:
  static absl::Duration Now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return absl::DurationFromTimespec(time);
  }

  triage::Totals& totals_;
  absl::Duration last_ = Now();
};

struct Trials {
  std::vector<oracles::Trial> all;
  std::vector<Traits> traits;
  std::vector<std::string> units;  // If it is guided: each as it was before anything was avoided.
};

inline constexpr const char* kMutantTrait = "mutant=yes";
inline constexpr const char* kFreshTrait = "mutant=no";

// Nothing if the parent does not parse, or no mutation of it fits the assignment.
std::optional<ir::Case> MutantOf(const Pick& pick, uint64_t seed, const Assignment& assignment);
triage::Causes SharedCauses(const std::vector<triage::Cause>& causes);

absl::StatusOr<Trials> MakeTrials(const BatchOrder& order, triage::Totals& totals);

}  // namespace warpsmith::fuzz
