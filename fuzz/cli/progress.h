// Progress on standard error: lines that rewrite themselves on a terminal, and one plain line now
// and then in a log. Safe to call from many threads.
#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "absl/time/time.h"

namespace warpsmith::fuzz {

class Progress {
 public:
  Progress();

  // A line that stays.
  void Notify(const std::string& message);
  // `text` is called only when it is due. If it is told that it is live, it may give several lines.
  void Update(const std::function<std::string(bool live)>& text);
  // Takes the live lines away.
  void Clear();

 private:
  void Show(const std::string& lasting, const std::string& live);

  bool is_live_;
  absl::Time last_;
  std::mutex mutex_;
  std::string shown_;
};

}  // namespace warpsmith::fuzz
