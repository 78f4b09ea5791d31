#include "fuzz/campaign/time_limit.h"

#include <unistd.h>

#include "absl/time/clock.h"

namespace warpsmith::fuzz {

TimeLimit::TimeLimit(absl::Time end, std::function<void()> tick, std::function<int()> last_words)
    : watcher_([this, end, tick = std::move(tick),
                last_words = std::move(last_words)](const std::stop_token& done) {
        for (; !done.stop_requested(); absl::SleepFor(absl::Milliseconds(50))) {
          if (absl::Now() >= end) _exit(last_words());
          tick();
          const std::lock_guard lock(mutex_);
          if (absl::Now() >= stop_at_) stop_ = true;
        }
      }) {}

void TimeLimit::StopAt(absl::Time time) {
  const std::lock_guard lock(mutex_);
  stop_at_ = time;
  stop_ = false;
}

}  // namespace warpsmith::fuzz
