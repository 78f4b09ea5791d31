#include "fuzz/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "absl/time/clock.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

bool TakesEscapes() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// A line that wrapped could not be erased.
std::string CutToWindow(const std::string& text) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col < 2) window.ws_col = 80;
  std::string cut;
  for (const std::string& line : Split(text, '\n')) {
    if (!line.empty()) Append(cut, line.substr(0, window.ws_col - 1), "\n");
  }
  return cut;
}

}  // namespace

Progress::Progress() : is_live_(TakesEscapes()), last_(absl::Now()) {}

void Progress::Show(const std::string& lasting, const std::string& live) {
  const std::string erase =
      shown_.empty() ? "" : Cat("\r\033[", std::ranges::count(shown_, '\n'), "A\033[J");
  std::cerr << Cat(erase, lasting, live);
  shown_ = live;
}

void Progress::Notify(const std::string& message) {
  const std::lock_guard lock(mutex_);
  Show(message + "\n", shown_);
}

void Progress::Update(const std::function<std::string(bool live)>& text) {
  std::unique_lock lock(mutex_);
  if (absl::Now() < last_ + absl::Seconds(is_live_ ? 1 : 10)) return;
  last_ = absl::Now();
  lock.unlock();
  const std::string fresh = text(is_live_);
  lock.lock();
  Show(is_live_ ? "" : fresh + "\n", is_live_ ? CutToWindow(fresh) : "");
}

void Progress::Clear() {
  const std::lock_guard lock(mutex_);
  Show("", "");
}

}  // namespace warpsmith::fuzz
