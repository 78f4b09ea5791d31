#include "fuzz/cli/stop_signals.h"

#include <unistd.h>

#include <csignal>

#include "absl/time/clock.h"

namespace warpsmith::fuzz {

StopSignals::StopSignals(std::atomic<bool>& stop, std::function<int()> last_words) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::jthread(
      [signals, &stop, last_words = std::move(last_words)](const std::stop_token& done) {
        const timespec pause = absl::ToTimespec(absl::Milliseconds(50));
        absl::Time deadline = absl::InfiniteFuture();
        while (!done.stop_requested()) {
          if (sigtimedwait(&signals, nullptr, &pause) > 0) {
            stop = true;
            deadline = std::min(deadline, absl::Now() + absl::Seconds(3));
          }
          if (absl::Now() > deadline) _exit(last_words());
        }
      });
}

}  // namespace warpsmith::fuzz
