// How near a campaign comes to the speed of its compilers.
#pragma once

#include <functional>
#include <thread>

#include "fuzz/campaign/campaign.h"

namespace warpsmith::fuzz {

// Keeps the promise of `bench` to end by a certain time.
class TimeLimit {
 public:
  // Another thread calls `tick` about twenty times a second. If this still lives at `end`, as
  // behind kernels or a driver that hang, that thread calls `last_words`, which gives the status
  // that the process ends with there and then.
  TimeLimit(absl::Time end, std::function<void()> tick, std::function<int()> last_words);

  // Clears the flag, which is set from `time` on.
  void StopAt(absl::Time time);
  std::atomic<bool>& stop() { return stop_; }

 private:
  std::mutex mutex_;
  absl::Time stop_at_ = absl::InfiniteFuture();
  std::atomic<bool> stop_ = false;
  std::jthread watcher_;
};

struct Measurement {
  int64_t cases() const { return total("cases"); }
  int64_t total(const std::string& name) const {
    return totals.contains(name) ? totals.at(name) : 0;
  }

  const routes::Route* route = nullptr;
  triage::Totals totals = {};  // Of the campaign's finished batches.
  absl::Duration campaign = {};
  absl::Duration own_cpu = {};  // In the campaign.
  int64_t dropped_batches = 0;  // That did not compile.
  int64_t compiled_cases = 0;   // In only compiling, as are the next two.
  absl::Duration compiling = {};
  int64_t instructions = 0;
};

// Runs `campaign` on its one route, and only compiles the same modules, in turns. It ends when the
// campaign's cases have run, or by `end`. Its compilers must heed the flag of `limit`. `report`
// gets the sum so far after each turn.
absl::Status Measure(const Campaign::Options& campaign, absl::Time end, TimeLimit& limit,
                     const std::function<void(const Measurement&)>& report);

}  // namespace warpsmith::fuzz
