#include "runtime/parallel.h"

#include <sched.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace warpsmith {

int AllowedCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

absl::Status ParallelFor(size_t count, int jobs, const std::function<absl::Status(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  absl::Status first_error;
  std::vector<std::jthread> threads(jobs);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t number = next++; number < count; number = next++) {
        const absl::Status status = work(number);
        if (status.ok()) continue;
        next = count;
        const std::lock_guard lock(mutex);
        first_error.Update(status);
      }
    });
  }
  threads.clear();
  return first_error;
}

}  // namespace warpsmith
