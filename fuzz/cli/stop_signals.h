// Ctrl-C and SIGTERM, for a command that ends in good order.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace warpsmith::fuzz {

class StopSignals {
 public:
  // Call it before there are other threads. Either signal sets `stop`. If this still lives three
  // seconds later, as behind a driver that hangs, `last_words` is called on another thread and
  // gives the status that the process ends with there and then.
  StopSignals(std::atomic<bool>& stop, std::function<int()> last_words);

 private:
  std::jthread watcher_;
};

}  // namespace warpsmith::fuzz
