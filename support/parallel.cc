#include "support/parallel.h"

#include <sched.h>

#include <atomic>
#include <climits>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/strings/ascii.h"
#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::inline support {

int CoresOfQuota(const Path& root, const std::string& membership) {
  int cores = INT_MAX;
  for (const std::string& line : Split(membership, '\n')) {
    // Version 2 has one line with no controllers, and version 1 a line for each set of them.
    const std::vector<std::string> fields = Split(line, ':');
    if (fields.size() != 3) continue;
    for (Path group = Path(fields[2]).relative_path();; group = group.parent_path()) {
      const auto read = [&](const char* name) {
        return std::string(
            absl::StripAsciiWhitespace(ReadFile(root / fields[1] / group / name).value_or("")));
      };
      const std::vector<std::string> limit =
          fields[1].empty() ? Split(read("cpu.max"), ' ')
                            : std::vector{read("cpu.cfs_quota_us"), read("cpu.cfs_period_us")};
      const uint64_t quota = limit.size() == 2 ? ParseUnsigned(limit[0]).value_or(0) : 0;
      const uint64_t period = limit.size() == 2 ? ParseUnsigned(limit[1]).value_or(0) : 0;
      if (quota > 0 && period > 0)
        cores = static_cast<int>(std::min<uint64_t>(cores, (quota + period - 1) / period));
      if (group.empty()) break;
    }
  }
  return cores;
}

int AllowedCores() {
  cpu_set_t cores;
  return std::min(sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1,
                  CoresOfQuota("/sys/fs/cgroup", ReadFile("/proc/self/cgroup").value_or("")));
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

}  // namespace warpsmith::inline support
