// What the driver says of a GPU.
#pragma once

#include <memory>
#include <string>

#include "runtime/device/executor.h"

namespace warpsmith::runtime {

struct WorkerSlot;

struct DeviceInfo {
  std::string name;
  int capability = 0;         // 90 for sm_90.
  std::string driver;         // The CUDA version that it supports.
  bool has_watchdog = false;  // It drives a display, so its driver stops long kernels.
  // Set in exclusive-process mode, where the worker has to make way for any other context.
  std::shared_ptr<WorkerSlot> exclusive = {};

  ir::Arch native_arch() const { return {capability, capability >= 90 ? "a" : ""}; }
  bool Runs(const ir::Arch& arch) const {
    // Tegra's chips share no machine code with others.
    const bool is_tegra =
        capability == 87 || capability == 101 || arch.number == 87 || arch.number == 101;
    return arch.suffix == "a" || is_tegra
               ? arch.number == capability
               : arch.number / 10 == capability / 10 && arch.number <= capability;
  }
};

}  // namespace warpsmith::runtime
