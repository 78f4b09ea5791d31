// The cases of a batch, each with its right answer.
#pragma once

#include <cstdint>
#include <vector>

#include "fuzz/campaign/plan.h"
#include "fuzz/guidance/guide.h"
#include "oracles/judge/screen.h"
#include "triage/store/store.h"

namespace warpsmith::fuzz {

inline constexpr int64_t kBatchSize = 64;

struct BatchOrder {
  Assignment assignment;
  int64_t first = 0;  // Counted within the batch, as is `end`.
  int64_t end = kBatchSize;
  triage::Causes avoided = {};  // Their patterns are taken out.
  bool is_run = true;           // False if its kernels are only compiled.
  bool guided = false;
  std::vector<Pick> picks = {};  // The first cases are mutants of these.
  bool keeps_modules = false;    // For another machine to run.
  bool confirms = true;          // If not, suspects are only counted.
};

// Adds this thread's CPU time to totals.
class CpuClock {
 public:
  explicit CpuClock(triage::Totals& totals) : totals_(totals) {}

  // The time since the last call went to `purpose`.
  void Charge(const std::string& purpose);
  void Charge(const std::string& purpose, absl::Duration time);

 private:
  static absl::Duration Now();

  triage::Totals& totals_;
  absl::Duration last_ = Now();
};

struct Trials {
  std::vector<oracles::Trial> all;
  std::vector<std::string> units;  // If it is guided: each as it was before anything was avoided.
};

absl::StatusOr<Trials> MakeTrials(const BatchOrder& order, triage::Totals& totals);

}  // namespace warpsmith::fuzz
