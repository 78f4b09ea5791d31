#include "fuzz/progress.h"

#include <unistd.h>

#include <iostream>

#include "absl/time/clock.h"

namespace warpsmith {

Progress::Progress() : terminal_(isatty(STDERR_FILENO) != 0), last_(absl::Now()) {}

void Progress::Clear() const { std::cerr << (terminal_ ? "\r\033[K" : ""); }

void Progress::Notify(const std::string& message) {
  const std::lock_guard lock(mutex_);
  Clear();
  std::cerr << message + "\n";
}

void Progress::Update(const std::function<std::string()>& line) {
  const std::lock_guard lock(mutex_);
  if (absl::Now() < last_ + absl::Seconds(terminal_ ? 0.5 : 10)) return;
  last_ = absl::Now();
  Clear();
  std::cerr << line() + (terminal_ ? "" : "\n");
}

}  // namespace warpsmith
