// Progress on standard error: one line that rewrites itself on a terminal, and a line now and then
// in a log. Safe to call from many threads.
#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "absl/time/time.h"

namespace warpsmith {

class Progress {
 public:
  Progress();

  // A line that stays.
  void Notify(const std::string& message);
  // `line` is called only when one is due.
  void Update(const std::function<std::string()>& line);
  void Clear() const;

 private:
  bool terminal_;
  absl::Time last_;
  std::mutex mutex_;
};

}  // namespace warpsmith
