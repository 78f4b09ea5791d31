// Something that runs cubins.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/launch/launch.h"
#include "ir/target/build.h"

namespace warpsmith {

struct RunResult {
  enum Outcome : uint8_t {
    kOk,
    kFault,  // Also a write into the guard band around a buffer.
    kTimeout,
    kRefused,  // The driver would not launch it, or a display's watchdog cut it short.
  };

  Outcome outcome = kOk;
  std::string message;
  std::vector<Bytes> buffers;  // One for each output of the launch.
  int local_bytes = 0;         // Of a thread's stack frame.
  bool withheld = false;       // It was only emulated, as it might never have ended.
};

struct WorkerSlot;

struct DeviceInfo {
  std::string name;
  int capability = 0;         // 90 for sm_90.
  std::string driver;         // The CUDA version that it supports.
  bool has_watchdog = false;  // It drives a display, so its driver stops long kernels.
  // Set in exclusive-process mode, where the executor has to make way for any other context.
  std::shared_ptr<WorkerSlot> exclusive = {};

  Arch native_arch() const { return {capability, capability >= 90 ? "a" : ""}; }
  bool Runs(const Arch& arch) const {
    // Tegra's chips share no machine code with others.
    const bool is_tegra =
        capability == 87 || capability == 101 || arch.number == 87 || arch.number == 101;
    return arch.suffix == "a" || is_tegra
               ? arch.number == capability
               : arch.number / 10 == capability / 10 && arch.number <= capability;
  }
};

// Safe to call from many threads. An Aborted error means that the hardware, its driver or the
// system is broken. Nothing may be judged after it, so every caller passes it on.
class Device {
 public:
  virtual ~Device() = default;
  virtual bool Runs(const Arch& /*arch*/) const { return true; }
  // One result for each launch. A kernel that faults does not spoil the results of the others.
  virtual absl::StatusOr<std::vector<RunResult>> Run(const std::string& cubin,
                                                     std::span<const Launch> launches) = 0;
  // The same with nothing left from earlier kernels, as in a reproducer. It is far slower.
  virtual absl::StatusOr<std::vector<RunResult>> RunAfresh(const std::string& cubin,
                                                           std::span<const Launch> launches) {
    return Run(cubin, launches);
  }
};

}  // namespace warpsmith
