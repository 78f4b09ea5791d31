#include "runtime/device/cuda_driver.h"

#include "absl/time/clock.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// The context of a process that was killed may outlast it for a moment.
constexpr absl::Duration kWaitForExclusiveGpu = absl::Seconds(2);

absl::StatusCode StatusCodeOf(int result) {
  // A bad value, no memory, no such name, too many registers, texturing, too large a grid, not
  // supported, and a bad cluster.
  if (IsOneOf(result, {1, kCudaOutOfMemory, 500, 701, 703, 720, 801, 912}))
    return absl::StatusCode::kInvalidArgument;
  // Too new for the driver, a bad image, another GPU's, bad PTX, too new a PTX, device-side
  // launches, a bad source, and symbols that do not resolve.
  if (IsOneOf(result, {36, 200, 209, 218, kCudaUnsupportedPtxVersion, 225, 811, 812, 300, 302}))
    return absl::StatusCode::kDataLoss;
  // The stub library, a GPU that is taken, and no GPU.
  if (IsOneOf(result, {34, kCudaDeviceUnavailable, 100, kCudaInvalidDevice, kCudaLaunchTimeout}) ||
      IsKernelFault(result))
    return absl::StatusCode::kUnavailable;
  return absl::StatusCode::kAborted;
}

std::string_view AdviceOn(int result) {
  if (result >= 805 && result <= 810)
    return "the MPS server does not serve this process; restart it, or run without MPS";
  switch (result) {
    case kCudaOutOfMemory:
      return "the GPU has too little free memory; end its other processes, or use smaller buffers";
    case 34: return "libcuda.so.1 is the toolkit's stub; take its stubs folder off LD_LIBRARY_PATH";
    case kCudaDeviceUnavailable:
      return "the GPU is taken; see `nvidia-smi`, or choose another with CUDA_VISIBLE_DEVICES";
    case 102: return "the virtual GPU has no licence; see `nvidia-smi -q`";
    case 214:
      return "the GPU's memory has an uncorrectable ECC error; see `nvidia-smi -q -d ECC`, and "
             "reset the GPU or choose another with CUDA_VISIBLE_DEVICES";
    case 220:
      return "an NVLink has an uncorrectable error; see `nvidia-smi nvlink -e`, and reset the GPU";
    case 221:
      return "the driver's PTX compiler is missing; install libnvidia-ptxjitcompiler, or give the "
             "container the driver's compute capability";
    case 223:
      return "the driver's PTX compiler is off; unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT";
    case kCudaLaunchTimeout:
      return "the display's watchdog stopped the kernel before its time limit; use a smaller "
             "launch, or a GPU with no display";
    case 802:
      return "the system is not ready for CUDA; start the driver's services, such as "
             "nvidia-fabricmanager";
    case 803:
      return "libcuda.so.1 and the kernel's module are of different drivers; reboot, or install "
             "the driver again";
    case 804:
      return "this GPU cannot use the forward compatibility package; take its compat folder off "
             "the library path";
    default:
      return StatusCodeOf(result) != absl::StatusCode::kAborted
                 ? ""
                 : "the GPU or its driver has failed; look for an Xid in `dmesg`, and reset the "
                   "GPU or choose another with CUDA_VISIBLE_DEVICES";
  }
}

}  // namespace

bool IsKernelFault(int result) {
  // A bad address, an assertion, the stack, a bad instruction, alignment, the address space, the
  // program counter, any other exception such as a trap, and tensor memory that was not freed.
  return IsOneOf(result, {700, 710, 714, 715, 716, 717, 718, 719, 721});
}

absl::Status CudaDriver::Check(int result) const {
  if (result == 0) return absl::OkStatus();
  const char* name = nullptr;
  std::string message = error_name(result, &name) == 0 ? name : Cat("CUDA error ", result);
  if (!AdviceOn(result).empty()) Append(message, ": ", AdviceOn(result));
  return {StatusCodeOf(result), message};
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
