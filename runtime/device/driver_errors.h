// Whose fault each result of the CUDA driver is, and what a user can do about it.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace warpsmith::runtime {

// The values of CUresult that callers look for.
inline constexpr int kCudaOutOfMemory = 2;
inline constexpr int kCudaDeviceUnavailable = 46;
inline constexpr int kCudaInvalidDevice = 101;
inline constexpr int kCudaUnsupportedPtxVersion = 222;
inline constexpr int kCudaNotReady = 600;
inline constexpr int kCudaLaunchTimeout = 702;
inline constexpr int kCudaUnknown = 999;

// Whether it is an exception that a kernel's own code raised. No other result is held against a
// compiler.
bool IsKernelFault(int result);

// `name` is the driver's for `result`. The message adds the cause and the mend, and the code is:
//   InvalidArgument  for a call that the driver refuses, which does no further harm;
//   DataLoss         for a module that it does not take;
//   Unavailable      if there is no GPU to be had, or a kernel has ended the context;
//   Aborted          for all else: the hardware, the driver or the system is broken.
absl::Status DriverError(int result, std::string_view name);

}  // namespace warpsmith::runtime
