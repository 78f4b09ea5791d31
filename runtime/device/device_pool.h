// Several GPUs of one kind as one.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/device/device.h"

namespace warpsmith {

// A run goes to the least busy. One that fails hands the run on, and is used less from then on.
// Broken hardware is not passed over, as its earlier results are in doubt too.
class DevicePool : public Device {
 public:
  // At least one. They must outlive the pool.
  explicit DevicePool(const std::vector<Device*>& devices);

  bool Runs(const Arch& arch) const override { return members_[0].device->Runs(arch); }
  absl::StatusOr<std::vector<RunResult>> Run(const std::string& cubin,
                                             std::span<const Launch> launches) override {
    return Deal(&Device::Run, cubin, launches);
  }
  absl::StatusOr<std::vector<RunResult>> RunAfresh(const std::string& cubin,
                                                   std::span<const Launch> launches) override {
    return Deal(&Device::RunAfresh, cubin, launches);
  }

 private:
  struct Member {
    Device* device;
    int load = 0;      // The runs that it has or that wait for it.
    int failures = 0;  // In a row.
  };

  absl::StatusOr<std::vector<RunResult>> Deal(decltype(&Device::Run) run, const std::string& cubin,
                                              std::span<const Launch> launches);

  std::mutex mutex_;
  std::vector<Member> members_;
};

}  // namespace warpsmith
