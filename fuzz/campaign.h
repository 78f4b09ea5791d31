// The campaign loop. Each job runs batches, and reduces failures for a share of its time.
#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <mutex>

#include "absl/time/time.h"
#include "fuzz/batch.h"

namespace warpsmith {

class Campaign {
 public:
  struct Options {
    Plan plan;
    std::vector<Testbed> testbeds;  // One for each of the plan's toolchains.
    std::optional<DeviceInfo> gpu;
    int jobs = 1;

    int64_t cases = std::numeric_limits<int64_t>::max();  // In all, with those of earlier runs.
    absl::Duration duration = absl::InfiniteDuration();
    double reduce_share = 0.25;  // Of the jobs' time, while there are cases to run.
                                 // Told of new findings and of errors that the campaign survives.
    std::function<void(const std::string&)> notify = [](const std::string&) {};
  };

  // The campaign ends soon after `stop` is set, and sets it when its time is up.
  Campaign(Options options, Store& store, std::atomic<bool>& stop)
      : options_(std::move(options)), store_(store), stop_(stop) {}

  // Calls `tick` about ten times a second on this thread. An error means that it could not go on.
  absl::Status Run(const std::function<void()>& tick);

 private:
  void Work();
  // Each says whether it found something to do.
  absl::StatusOr<bool> RunNextBatch();
  absl::StatusOr<bool> ReduceNext(bool even_familiar);
  absl::Status ReduceAndRecord(const QueuedFailure& queued);
  bool MayReduce(double share_of_time) const;
  void Report(const absl::Status& status);

  Options options_;
  Dealer dealer_;
  Store& store_;
  std::atomic<bool>& stop_;
  absl::Time start_;
  std::atomic<int64_t> next_batch_ = 0;
  std::atomic<int> working_ = 0;

  mutable std::mutex mutex_;
  int reducing_ = 0;
  absl::Duration time_reducing_;
  int errors_in_a_row_ = 0;
  absl::Status fatal_;
};

}  // namespace warpsmith
