// Several GPUs of one kind as one.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/device/executor.h"

namespace warpsmith::runtime {

// A run goes to the least busy. One that fails hands the run on, and is used less from then on.
// Broken hardware is not passed over, as its earlier results are in doubt too.
class DevicePool : public ExecutorWrapper {
 public:
  // At least one. They must outlive the pool.
  explicit DevicePool(const std::vector<Executor*>& devices);

  absl::StatusOr<std::vector<RunResult>> Run(const Job& job) override;

 private:
  struct Member {
    Executor* device;
    int load = 0;      // The runs that it has or that wait for it.
    int failures = 0;  // In a row.
  };

  std::mutex mutex_;
  std::vector<Member> members_;
};

}  // namespace warpsmith::runtime
