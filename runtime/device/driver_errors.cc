#include "runtime/device/driver_errors.h"

#include <algorithm>
#include <initializer_list>

#include "support/text.h"

namespace warpsmith::runtime {
namespace {

bool IsAmong(int result, std::initializer_list<int> results) {
  return std::ranges::count(results, result) > 0;
}

absl::StatusCode StatusCodeOf(int result) {
  // A bad value, no memory, no such name, too many registers, texturing, too large a grid, not
  // supported, and a bad cluster.
  if (IsAmong(result, {1, kCudaOutOfMemory, 500, 701, 703, 720, 801, 912}))
    return absl::StatusCode::kInvalidArgument;
  // Too new for the driver, a bad image, another GPU's, bad PTX, too new a PTX, device-side
  // launches, a bad source, and symbols that do not resolve.
  if (IsAmong(result, {36, 200, 209, 218, kCudaUnsupportedPtxVersion, 225, 811, 812, 300, 302}))
    return absl::StatusCode::kDataLoss;
  // The stub library, a GPU that is taken, and no GPU.
  if (IsAmong(result, {34, kCudaDeviceUnavailable, 100, kCudaInvalidDevice, kCudaLaunchTimeout}) ||
      IsKernelFault(result))
    return absl::StatusCode::kUnavailable;
  return absl::StatusCode::kAborted;
}

std::string_view AdviceOn(int result) {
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
             "the "
             "driver again";
    case 804:
      return "this GPU cannot use the forward compatibility package; take its compat folder off "
             "the "
             "library path";
    case 805:
    case 806:
    case 807:
    case 808:
    case 809:
    case 810: return "the MPS server does not serve this process; restart it, or run without MPS";
    default:
      return StatusCodeOf(result) != absl::StatusCode::kAborted
                 ? ""
                 : "the GPU or its driver has failed; look for an Xid in `dmesg`, and reset the "
                   "GPU "
                   "or choose another with CUDA_VISIBLE_DEVICES";
  }
}

}  // namespace

bool IsKernelFault(int result) {
  // A bad address, an assertion, the stack, a bad instruction, alignment, the address space, the
  // program counter, any other exception such as a trap, and tensor memory that was not freed.
  return IsAmong(result, {700, 710, 714, 715, 716, 717, 718, 719, 721});
}

absl::Status DriverError(int result, std::string_view name) {
  const std::string_view advice = AdviceOn(result);
  return {StatusCodeOf(result), Cat(name, advice.empty() ? "" : ": ", advice)};
}

}  // namespace warpsmith::runtime
