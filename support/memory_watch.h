// Follows the memory of a child process, to tell afterwards whether that is why it failed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.h"

namespace warpsmith::inline support {

// What a process did with memory, as far as looking at it now and then shows.
struct MemoryUse {
  int peak_megabytes = 0;
  bool passed_limit = false;  // So it was ended.
  // It took far more than a compile needs, or much of what `ulimit` allows. ptxas then dies of
  // SIGSEGV by itself, near 4,000 MiB.
  bool ran_away = false;
  bool was_growing = false;     // Fast, in the second half of its time.
  bool oom_killer_ran = false;  // Meanwhile, and perhaps for another process.
};

class MemoryWatch {
 public:
  // 0 for no limit. `counters` is where the kernel counts its kills.
  explicit MemoryWatch(int limit_megabytes, Path counters = "/proc/vmstat");

  // Takes the resident size at even intervals. Says whether it has passed the limit.
  bool Look(int megabytes);
  MemoryUse Use() const;

 private:
  uint64_t OomKills() const;

  int limit_megabytes_;
  Path counters_;
  uint64_t oom_kills_;
  std::vector<int> peaks_ = {0};  // Up to each look.
};

}  // namespace warpsmith::inline support
