// The part of the CUDA Driver API that Warpsmith uses, declared here so that the build needs no
// toolkit. Every function gives a CUresult.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "support/shared_library.h"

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

struct CudaDriver {
  using Handle = void*;
  using Address = uint64_t;
  // A handle that is released when this goes.
  using Owned = std::unique_ptr<void, std::function<void(void*)>>;

  struct LaunchAttribute {  // CUlaunchAttribute
    int id;
    alignas(8) std::array<uint32_t, 16> value;
  };
  struct LaunchConfig {  // CUlaunchConfig
    std::array<uint32_t, 3> grid;
    std::array<uint32_t, 3> block;
    uint32_t shared_bytes;
    Handle stream;
    LaunchAttribute* attributes;
    uint32_t attribute_count;
  };

  // Attributes of a device.
  static constexpr int kMultiprocessorCount = 16;
  static constexpr int kKernelTimeLimit = 17;
  static constexpr int kComputeMode = 20;
  static constexpr int kCapabilityMajor = 75;
  static constexpr int kCapabilityMinor = 76;
  // Compute modes.
  static constexpr int kProhibited = 2;
  static constexpr int kExclusiveProcess = 3;
  // Attributes of a function.
  static constexpr int kStaticSharedBytes = 1;
  static constexpr int kLocalBytes = 3;
  static constexpr int kMaxDynamicSharedBytes = 8;
  static constexpr int kNonPortableClusters = 14;
  // Of a launch.
  static constexpr int kClusterDimension = 4;

  // The message has the driver's name for `result`, its cause and its mend. The code is:
  //   InvalidArgument  for a call that the driver refuses, which does no further harm;
  //   DataLoss         for a module that it does not take;
  //   Unavailable      if there is no GPU to be had, or a kernel has ended the context;
  //   Aborted          for all else: the hardware, the driver or the system is broken.
  absl::Status Check(int result) const;
  // Starts the driver, and gives the device of that number.
  absl::StatusOr<int> Start(int ordinal) const;
  absl::StatusOr<int> Attribute(int which, int device) const;
  // The device's primary context, which becomes this thread's.
  absl::StatusOr<Owned> OpenContext(int device) const;

  // clang-format off
  SharedLibrary library{"libcuda.so.1"};
#define WARPSMITH_DRIVER_CALL(name, symbol, ...) int (*name)(__VA_ARGS__) = library.Function<int(__VA_ARGS__)>(symbol)
  WARPSMITH_DRIVER_CALL(init, "cuInit", unsigned);
  WARPSMITH_DRIVER_CALL(error_name, "cuGetErrorName", int, const char**);
  WARPSMITH_DRIVER_CALL(driver_version, "cuDriverGetVersion", int*);
  WARPSMITH_DRIVER_CALL(get_device, "cuDeviceGet", int*, int);
  WARPSMITH_DRIVER_CALL(device_count, "cuDeviceGetCount", int*);
  WARPSMITH_DRIVER_CALL(device_name, "cuDeviceGetName", char*, int, int);
  WARPSMITH_DRIVER_CALL(device_attribute, "cuDeviceGetAttribute", int*, int, int);
  WARPSMITH_DRIVER_CALL(retain_context, "cuDevicePrimaryCtxRetain", Handle*, int);
  WARPSMITH_DRIVER_CALL(release_context, "cuDevicePrimaryCtxRelease_v2", int);
  WARPSMITH_DRIVER_CALL(set_context, "cuCtxSetCurrent", Handle);
  WARPSMITH_DRIVER_CALL(load_module, "cuModuleLoadData", Handle*, const void*);
  WARPSMITH_DRIVER_CALL(unload_module, "cuModuleUnload", Handle);
  WARPSMITH_DRIVER_CALL(get_function, "cuModuleGetFunction", Handle*, Handle, const char*);
  WARPSMITH_DRIVER_CALL(function_attribute, "cuFuncGetAttribute", int*, int, Handle);
  WARPSMITH_DRIVER_CALL(set_function_attribute, "cuFuncSetAttribute", Handle, int, int);
  WARPSMITH_DRIVER_CALL(allocate, "cuMemAlloc_v2", Address*, size_t);
  WARPSMITH_DRIVER_CALL(free, "cuMemFree_v2", Address);
  WARPSMITH_DRIVER_CALL(copy_to_device, "cuMemcpyHtoD_v2", Address, const void*, size_t);
  WARPSMITH_DRIVER_CALL(copy_to_host, "cuMemcpyDtoH_v2", void*, Address, size_t);
  WARPSMITH_DRIVER_CALL(launch, "cuLaunchKernelEx", const LaunchConfig*, Handle, void**, void**);
  WARPSMITH_DRIVER_CALL(query_stream, "cuStreamQuery", Handle);
  WARPSMITH_DRIVER_CALL(synchronize_stream, "cuStreamSynchronize", Handle);
  WARPSMITH_DRIVER_CALL(encode_tiled, "cuTensorMapEncodeTiled", void*, int, uint32_t, Address, const uint64_t*,
                        const uint64_t*, const uint32_t*, const uint32_t*, int, int, int, int);
  WARPSMITH_DRIVER_CALL(encode_im2col, "cuTensorMapEncodeIm2col", void*, int, uint32_t, Address, const uint64_t*,
                        const uint64_t*, const int*, const int*, uint32_t, uint32_t, const uint32_t*, int, int, int, int);
  WARPSMITH_DRIVER_CALL(get_global, "cuModuleGetGlobal_v2", Address*, size_t*, Handle, const char*);
  WARPSMITH_DRIVER_CALL(create_link, "cuLinkCreate_v2", unsigned, int*, uint64_t*, Handle*);
  WARPSMITH_DRIVER_CALL(add_file_to_link, "cuLinkAddFile_v2", Handle, int, const char*, unsigned, int*, void**);
  WARPSMITH_DRIVER_CALL(complete_link, "cuLinkComplete", Handle, const char**, size_t*);
  WARPSMITH_DRIVER_CALL(destroy_link, "cuLinkDestroy", Handle);
#undef WARPSMITH_DRIVER_CALL
  // clang-format on
};

}  // namespace warpsmith::runtime
