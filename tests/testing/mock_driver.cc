// A stand-in for libcuda.so.1, with one sm_90 GPU whose memory is the host's. It runs no machine
// code: a kernel named "bump" adds 1 to the first byte of its first buffer, and others do nothing.
//
// The environment sets it up:
//   MOCK_<call>=N    that call gives the result N, as in MOCK_cuStreamQuery=214
//   MOCK_load=N      so does loading anything but PTX of version 7.0, which the GPU worker starts
//   with MOCK_log=TEXT    the JIT's error log MOCK_version=N   of the driver; by default 99000
//   MOCK_mode=N      the compute mode
//   MOCK_lock=PATH   a context holds a lock on this file, and there is none while another does
//   MOCK_busy=N      the first N tries for a context find the GPU taken
//   MOCK_display=1   the GPU has a watchdog

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace mock_driver {
namespace {

int Setting(const std::string& name, int usual = 0) {
  const char* value = std::getenv(("MOCK_" + name).c_str());
  return value == nullptr ? usual : static_cast<int>(std::strtol(value, nullptr, 10));
}

// What handles point to.
struct Objects {
  int anything = 0;
  int bump = 0;
  int tries = 0;
  bool large_clusters = false;
  std::array<char, 32> error_name{};
};

Objects& Get() {
  static Objects objects;
  return objects;
}

struct Config {
  std::array<uint32_t, 7> sizes;
  void* stream;
  const uint32_t* attributes;
  uint32_t attribute_count;
};

}  // namespace

// Device addresses are declared as pointers, which are passed in the same way.
extern "C" {

int cuInit(unsigned /*flags*/) { return Setting("cuInit"); }

int cuGetErrorName(int result, const char** name) {
  std::snprintf(Get().error_name.data(), Get().error_name.size(), "MOCK_ERROR_%d", result);
  *name = Get().error_name.data();
  return 0;
}

int cuDriverGetVersion(int* version) {
  *version = Setting("version", 99000);
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = 0;
  return ordinal == 0 ? 0 : 101;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGetName(char* name, int size, int /*device*/) {
  std::snprintf(name, size, "Mock GPU");
  return 0;
}

int cuDeviceGetAttribute(int* value, int which, int /*device*/) {
  switch (which) {
    case 16: *value = 2; break;
    case 17: *value = Setting("display"); break;
    case 20: *value = Setting("mode"); break;
    case 75: *value = 9; break;
    default: *value = 0;
  }
  return Setting("cuDeviceGetAttribute");
}

int cuDevicePrimaryCtxRetain(void** context, int /*device*/) {
  if (Setting("mode") == 2) return 999;
  if (Get().tries++ < Setting("busy")) return 46;
  // The lock goes with the process.
  const char* lock = std::getenv("MOCK_lock");
  if (lock != nullptr && flock(open(lock, O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB) != 0)
    return 46;
  *context = &Get().anything;
  return Setting("cuDevicePrimaryCtxRetain");
}

int cuDevicePrimaryCtxRelease_v2(int /*device*/) { return 0; }
int cuCtxSetCurrent(void* /*context*/) { return 0; }

int cuModuleLoadData(void** module, const char* image) {
  *module = &Get().anything;
  return std::string_view(image).starts_with(".version 7.0") ? 0 : Setting("load");
}

int cuModuleUnload(void* /*module*/) { return 0; }

int cuModuleGetFunction(void** function, void* /*module*/, const char* name) {
  *function = std::string_view(name) == "bump" ? &Get().bump : &Get().anything;
  return std::string_view(name) == "poison" ? 0 : Setting("cuModuleGetFunction");
}

int cuModuleGetGlobal_v2(void** /*address*/, size_t* /*size*/, void* /*module*/,
                         const char* /*name*/) {
  return Setting("cuModuleGetGlobal", 500);
}

int cuFuncGetAttribute(int* value, int /*which*/, void* /*function*/) {
  *value = 0;
  return Setting("cuFuncGetAttribute");
}

int cuFuncSetAttribute(void* /*function*/, int which, int value) {
  if (which == 14) Get().large_clusters = value != 0;
  return 0;
}

int cuMemAlloc_v2(void** address, size_t size) {
  if (const int result = Setting("cuMemAlloc")) return result;
  *address = std::malloc(size);
  return 0;
}

int cuMemFree_v2(void* address) {
  std::free(address);
  return 0;
}

int cuMemcpyHtoD_v2(void* to, const void* from, size_t size) {
  std::memcpy(to, from, size);
  return Setting("cuMemcpyHtoD");
}

int cuMemcpyDtoH_v2(void* to, const void* from, size_t size) {
  std::memcpy(to, from, size);
  return Setting("cuMemcpyDtoH");
}

int cuLaunchKernelEx(const Config* config, void* function, void** parameters, void** /*extra*/) {
  // A blocking launch is out of the reach of any watchdog.
  if (std::getenv("CUDA_LAUNCH_BLOCKING") != nullptr) std::abort();
  if (config->attribute_count > 0 && config->attributes[2] > 8 && !Get().large_clusters) return 912;
  if (function == &Get().bump) ++**static_cast<uint8_t**>(parameters[0]);
  return Setting("cuLaunchKernelEx");
}

int cuStreamQuery(void* /*stream*/) { return Setting("cuStreamQuery"); }
int cuStreamSynchronize(void* /*stream*/) { return 0; }
int cuTensorMapEncodeTiled() { return 0; }
int cuTensorMapEncodeIm2col() { return 0; }

int cuLinkCreate_v2(unsigned count, const int* names, char** values, void** link) {
  const char* log = std::getenv("MOCK_log");
  for (unsigned i = 0; i < count && log != nullptr; ++i) {
    if (names[i] == 5) std::snprintf(values[i], 100, "%s", log);
  }
  *link = &Get().anything;
  return 0;
}

int cuLinkAddFile_v2() { return Setting("cuLinkAddFile"); }

int cuLinkComplete(void* /*link*/, const char** cubin, size_t* size) {
  *cubin = "cubin";
  *size = std::strlen(*cubin);
  return Setting("cuLinkComplete");
}

int cuLinkDestroy(void* /*link*/) { return 0; }

}  // extern "C"
}  // namespace mock_driver
