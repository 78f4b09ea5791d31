// Something that runs cubins.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/build.h"
#include "ir/launch.h"

namespace warpsmith {

struct RunResult {
  enum Outcome : uint8_t {
    kOk,
    kFault,  // Also a write into the guard band around a buffer.
    kTimeout,
    kRefused,  // The driver would not launch it, as for too many registers.
  };

  Outcome outcome = kOk;
  std::string message;
  std::vector<Bytes> buffers;  // One for each argument that has a buffer.
  int local_bytes = 0;         // Of a thread's stack frame.
  bool withheld = false;       // It was only emulated, as it might never have ended.
};

struct DeviceInfo {
  std::string name;
  int capability = 0;  // 90 for sm_90.
  std::string driver;  // The CUDA version that it supports.

  Arch native_arch() const { return {capability, capability >= 90 ? "a" : ""}; }
  bool Runs(const Arch& arch) const {
    return arch.suffix == "a" ? arch.number == capability
                              : arch.number / 10 == capability / 10 && arch.number <= capability;
  }
};

// Safe to call from many threads.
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
