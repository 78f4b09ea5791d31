// The loop of `doctor --sass`: a blind campaign's batches, each on the interpreter and on the GPU.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "absl/time/time.h"
#include "fuzz/agreement/record.h"
#include "fuzz/agreement/tally.h"
#include "fuzz/campaign/job_slots.h"
#include "fuzz/campaign/trials.h"

namespace warpsmith::fuzz {

class Survey {
 public:
  struct Options {
    Plan plan;
    std::vector<const runtime::Compiler*> compilers;  // One for each toolchain of the plan.
    runtime::Executor* interpreter = nullptr;
    runtime::Executor* gpu = nullptr;
    int jobs = 1;
    int64_t cases = INT64_MAX;
    absl::Duration duration = absl::InfiniteDuration();
    Path out = {};  // For the kernels that disagree or were withheld. It is made when there is one.
    // The share of the kernels that get a record. Unless it is 0, so do all that are miscompiled
    // or disagree.
    double record_share = 0;
    std::function<void(const std::string&)> notify = [](const std::string&) {};
  };

  // It ends soon after `stop` is set, and sets it when its time is over.
  Survey(Options options, std::atomic<bool>& stop);

  // Calls `tick` about ten times a second on this thread.
  absl::Status Run(const std::function<void()>& tick);

  Tally tally() const;
  std::string records() const;  // A line for each, in the order of the cases.

 private:
  // Where a kernel stands in the campaign of the plan's seed.
  struct Origin {
    int64_t number;
    size_t toolchain;
  };

  void Work();
  absl::Status RunBatch(int64_t batch);
  // `test` has the other kernels of its module as neighbours.
  absl::Status Study(ir::Case test, Origin origin, const Comparison& in_batch);
  absl::Status WriteOut(const BuiltCase& one, Origin origin, const Comparison& comparison);
  bool IsWanted(const Comparison& comparison, int64_t number) const;
  bool HasRoomFor(const Comparison& comparison) const;

  Options options_;
  JobSlots slots_;
  BatchSchedule schedule_;
  std::atomic<bool>& stop_;
  absl::Time end_;
  std::atomic<int64_t> next_batch_ = 0;
  std::atomic<int> working_ = 0;

  mutable std::mutex mutex_;
  Tally tally_;
  std::map<int64_t, std::string> records_;
  std::map<Comparison::Kind, int> written_;
  absl::Status fatal_;
};

}  // namespace warpsmith::fuzz
