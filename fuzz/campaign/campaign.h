// The campaign loop. Each job runs batches, and does triage for a share of its time.
#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <mutex>

#include "absl/container/flat_hash_set.h"
#include "absl/time/time.h"
#include "fuzz/campaign/batch.h"
#include "fuzz/campaign/job_slots.h"
#include "fuzz/campaign/own_kernels.h"
#include "triage/triage.h"

namespace warpsmith::fuzz {

// The share of the jobs' time that triage may have. It is raised at the start and after each new
// finding: the failures that wait then hold more new bugs than further kernels would give.
double TriageShare(double usual, int64_t batches, absl::Duration since_news);

class Campaign {
 public:
  struct Options {
    Plan plan;
    triage::Triage::Options triage;  // Its first configurations are those of the plan's toolchains.
    int jobs = 1;

    int64_t cases = std::numeric_limits<int64_t>::max();  // In all, with those of earlier runs.
    absl::Duration duration = absl::InfiniteDuration();
    // With this, failures that wait when the cases or the time run out get so much longer, unless a
    // new bug has shown already.
    absl::Duration overtime = absl::ZeroDuration();
    double reduce_share = 0.25;   // Of the jobs' time, while there are cases to run.
    bool finishes_triage = true;  // When they have run.
    bool confirms = true;         // As in BatchOrder.

    Shard shard = {};
    Guide* guide = nullptr;
    double guided_share = 0;  // Of the cases, those that are mutants of the guide's picks.
    // Whether routes, builds and fresh kernels lean to what has found most, and the guided share
    // too.
    bool shifts_budget = false;
    bool shifts_guided_share = false;
    OwnKernels* own_kernels = nullptr;  // Their mutants get as much time as the batches.

    // Told of new findings and of errors that the campaign survives.
    std::function<void(const std::string&)> notify = [](const std::string&) {};
  };

  // The campaign ends soon after `stop` is set, and sets it when it ends.
  Campaign(Options options, triage::Store& store, std::atomic<bool>& stop);

  // Calls `tick` about ten times a second on this thread. An error means that it could not go on.
  absl::Status Run(const std::function<void()>& tick);
  // After Run: how long the jobs had work, on average.
  absl::Duration BusyTime() const;
  // Of the time in batches, what went to those that were finished.
  double FinishedShare() const;

 private:
  void Work();
  // Each says whether it found something to do.
  absl::StatusOr<bool> RunNextBatch();
  absl::StatusOr<bool> TryOwnKernel();
  absl::StatusOr<bool> DoTriage(bool within_share);
  void Announce(const triage::Finding& finding);
  absl::Status RunAndRecord(BatchOrder order);
  // Those that no batch before has had.
  runtime::Signals Unseen(const std::vector<runtime::Signals>& signals) const;
  bool WantsOvertime() const { return options_.overtime > absl::ZeroDuration() && !found_new_; }
  // With the mutex held.
  double TriageJobs() const;
  absl::Duration MostCredit() const;
  void CountTriageTime();
  absl::Status RecordTime();
  absl::Status UpdateBudget();
  double GuidedShare(const Budget& budget) const;
  void Report(const absl::Status& status);

  JobSlots slots_;
  Options options_;
  BatchSchedule schedule_;
  triage::Triage triage_;
  triage::Store& store_;
  std::atomic<bool>& stop_;
  absl::Time start_;
  std::atomic<int64_t> next_round_ = 0;
  std::atomic<int64_t> next_mutant_ = 0;
  std::atomic<int64_t> hangs_ = 0;
  std::atomic<bool> is_swamped_ = false;
  std::atomic<int> working_ = 0;
  std::atomic<bool> out_of_time_ = false;
  std::atomic<bool> found_new_ = false;

  mutable std::mutex mutex_;
  int in_triage_ = 0;   // The jobs that are.
  int reducing_ = 0;    // Those of them that may reduce.
  absl::Time counted_;  // triage_credit_ and unrecorded_triage_ are up to date as of then.
  absl::Duration triage_credit_;
  absl::Duration last_batch_time_;
  absl::Duration in_batches_;
  absl::Duration in_own_kernels_;
  absl::Duration in_finished_batches_;
  absl::Duration unrecorded_triage_;
  absl::Time recorded_;
  absl::Time last_news_;  // The start, or the latest new finding.
  Budget budget_;
  absl::flat_hash_set<runtime::Signal> seen_;
  std::vector<absl::Duration> finished_after_;  // For each thread, in order.
  int errors_in_a_row_ = 0;
  absl::Status fatal_;
};

}  // namespace warpsmith::fuzz
