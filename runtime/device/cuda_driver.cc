#include "runtime/device/cuda_driver.h"

#include "absl/time/clock.h"
#include "runtime/device/driver_errors.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// The context of a process that was killed may outlast it for a moment.
constexpr absl::Duration kWaitForExclusiveGpu = absl::Seconds(2);

}  // namespace

absl::Status CudaDriver::Check(int result) const {
  if (result == 0) return absl::OkStatus();
  const char* name = nullptr;
  return DriverError(result, error_name(result, &name) == 0 ? name : Cat("CUDA error ", result));
}

absl::StatusOr<int> CudaDriver::Start(int ordinal) const {
  if (init == nullptr) return WithContext(library.status(), "no usable CUDA driver");
  RETURN_IF_ERROR(
      WithContext(library.status(), "the CUDA driver is older than CUDA 12, and needs an update"));
  RETURN_IF_ERROR(WithContext(Check(init(0)), "the CUDA driver does not start"));
  int device = 0;
  RETURN_IF_ERROR(Check(get_device(&device, ordinal)));
  return device;
}

absl::StatusOr<int> CudaDriver::Attribute(int which, int device) const {
  int value = 0;
  RETURN_IF_ERROR(Check(device_attribute(&value, which, device)));
  return value;
}

absl::StatusOr<CudaDriver::Owned> CudaDriver::OpenContext(int device) const {
  ASSIGN_OR_RETURN(const int mode, Attribute(kComputeMode, device));
  if (mode == kProhibited)
    return absl::UnavailableError(
        "the GPU's compute mode is prohibited; allow it with `nvidia-smi -c DEFAULT`, or choose "
        "another with CUDA_VISIBLE_DEVICES");
  Handle context = nullptr;
  int result = retain_context(&context, device);
  const absl::Time deadline = absl::Now() + kWaitForExclusiveGpu;
  // Older drivers call a GPU that is taken invalid.
  while (mode == kExclusiveProcess &&
         (result == kCudaDeviceUnavailable || result == kCudaInvalidDevice)) {
    if (absl::Now() > deadline)
      return absl::UnavailableError(
          "the GPU is in exclusive-process mode, and another process has it; end that one, or "
          "choose another GPU with CUDA_VISIBLE_DEVICES");
    absl::SleepFor(absl::Milliseconds(100));
    result = retain_context(&context, device);
  }
  RETURN_IF_ERROR(WithContext(Check(result), "the GPU gives no context"));
  Owned owned(context, [this, device](void*) { release_context(device); });
  RETURN_IF_ERROR(Check(set_context(context)));
  return owned;
}

}  // namespace warpsmith::runtime
