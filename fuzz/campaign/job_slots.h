// Lets one thread compile while another waits for the GPU, with no more than so many at work.
#pragma once

#include <map>
#include <semaphore>

#include "runtime/device/device.h"

namespace warpsmith {

class JobSlots {
 public:
  explicit JobSlots(int jobs) : jobs_(jobs), free_(jobs) {}

  void Take() { free_.acquire(); }
  void Give() { free_.release(); }

  // The same device, whose caller gives up its slot while it waits. Null for null.
  Device* Yielding(Device* device) {
    return device == nullptr ? nullptr
                             : &devices_.try_emplace(device, *device, *this).first->second;
  }
  // How many threads keep the slots filled.
  int threads() const { return devices_.empty() ? jobs_ : jobs_ + (jobs_ / 4); }

 private:
  class YieldingDevice : public Device {
   public:
    YieldingDevice(Device& device, JobSlots& slots) : device_(device), slots_(slots) {}

    bool Runs(const Arch& arch) const override { return device_.Runs(arch); }
    absl::StatusOr<std::vector<RunResult>> Run(const std::string& cubin,
                                               std::span<const Launch> launches) override {
      slots_.Give();
      absl::StatusOr<std::vector<RunResult>> results = device_.Run(cubin, launches);
      slots_.Take();
      return results;
    }

   private:
    Device& device_;
    JobSlots& slots_;
  };

  int jobs_;
  std::counting_semaphore<> free_;
  std::map<Device*, YieldingDevice> devices_;
};

}  // namespace warpsmith
