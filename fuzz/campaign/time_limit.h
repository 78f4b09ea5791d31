// For a command that has promised to end by a certain time.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "absl/time/time.h"

namespace warpsmith::fuzz {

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

}  // namespace warpsmith::fuzz
