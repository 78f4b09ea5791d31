#include "runtime/device/device_pool.h"

#include <algorithm>

namespace warpsmith {

DevicePool::DevicePool(const std::vector<Device*>& devices) {
  for (Device* device : devices) members_.push_back({device});
}

absl::StatusOr<std::vector<RunResult>> DevicePool::Deal(decltype(&Device::Run) run,
                                                        const std::string& cubin,
                                                        std::span<const Launch> launches) {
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
    absl::StatusOr<std::vector<RunResult>> results = (member->device->*run)(cubin, launches);
    lock.lock();
    --member->load;
    if (absl::IsAborted(results.status())) return results;
    member->failures = results.ok() ? 0 : member->failures + 1;
    if (results.ok() || untried.empty()) return results;
  }
}

}  // namespace warpsmith
