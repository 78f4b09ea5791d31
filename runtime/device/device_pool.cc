#include "runtime/device/device_pool.h"

#include <algorithm>

namespace warpsmith::runtime {

DevicePool::DevicePool(const std::vector<Executor*>& devices) : ExecutorWrapper(*devices[0]) {
  for (Executor* device : devices) members_.push_back({device});
}

absl::StatusOr<std::vector<RunResult>> DevicePool::Run(const Job& job) {
  std::vector<Member*> untried;
  untried.reserve(members_.size());
  for (Member& member : members_) untried.push_back(&member);
  std::unique_lock lock(mutex_);
  while (true) {
    Member* member =
        std::ranges::min(untried, {}, [](const Member* one) { return one->load + one->failures; });
    std::erase(untried, member);
    ++member->load;
    lock.unlock();
    absl::StatusOr<std::vector<RunResult>> results = member->device->Run(job);
    lock.lock();
    --member->load;
    if (absl::IsAborted(results.status())) return results;
    member->failures = results.ok() ? 0 : member->failures + 1;
    if (results.ok() || untried.empty()) return results;
  }
}

}  // namespace warpsmith::runtime
