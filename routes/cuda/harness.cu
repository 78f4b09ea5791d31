// The host code of a reproducer. routes/print/helpers.h says how it is cut up, and harness.cc
// replaces these names, which are defined here only so that the file compiles as it stands.
#define KERNEL_NAME "k0"
#define FIND_MODULE DRIVER(cuFuncGetModule, &module, anchor)
#define SET_UP_LAUNCH CUlaunchConfig config = {}; void* parameters[] = {nullptr};
#define STOP_CAPTURE
#define FIND_OTHER_OUTPUTS
#define CHECK_OUTPUTS
#define NO_GPU_MESSAGE "%s\n"
#define NO_GPU_STATUS 2
#define ATTEMPTS 20

// Always needed.
#include <unistd.h>
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

// The kernel is looked up by name in the module that holds this one.
__global__ void repro_anchor() {}

namespace repro {

using Bytes = std::vector<unsigned char>;

void check(int error, const char* what) {
  if (error == 0) return;
  std::printf("cannot run the test: %s gave error %d\n", what, error);
  std::exit(2);
}

// Calls the driver with no need for -lcuda.
#define REPRO_NAME(name) #name
#define DRIVER(name, ...)                                                                    \
  check(reinterpret_cast<decltype(&name)>(                                                   \
            dlsym(dlopen("libcuda.so.1", RTLD_NOW), REPRO_NAME(name)))(__VA_ARGS__), #name)

Bytes from_hex(const std::string& digits) {
  Bytes bytes;
  for (size_t i = 0; i < digits.size(); i += 2)
    bytes.push_back(std::strtoul(digits.substr(i, 2).c_str(), nullptr, 16));
  return bytes;
}

void* upload(const void* bytes, size_t size) {
  void* device = nullptr;
  check(cudaMalloc(&device, size + 1), "cudaMalloc");
  check(cudaMemcpy(device, bytes, size, cudaMemcpyHostToDevice), "cudaMemcpy");
  return device;
}
void* upload(const Bytes& bytes) { return upload(bytes.data(), bytes.size()); }

// Bits that are set in `open` may be anything, by the PTX ISA. Gives the number of wrong bytes.
int compare(const char* name, const void* device, const Bytes& expected, Bytes open = Bytes()) {
  Bytes actual(expected.size());
  open.resize(expected.size());
  check(cudaMemcpy(actual.data(), device, actual.size(), cudaMemcpyDeviceToHost), "cudaMemcpy");
  int wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (((actual[i] ^ expected[i]) & ~open[i] & 0xff) != 0 && ++wrong <= 16)
      std::printf("%s, byte %zu: expected %02x, got %02x\n", name, i, expected[i], actual[i]);
  }
  return wrong;
}

// Needed by: make_table(
// The buffer starts with pointers into itself, at these offsets.
void make_table(void* device, const Bytes& offsets) {
  std::vector<unsigned long long> table(offsets.size() / 8);
  std::memcpy(table.data(), offsets.data(), offsets.size());
  for (unsigned long long& pointer : table) pointer += reinterpret_cast<unsigned long long>(device);
  check(cudaMemcpy(device, table.data(), offsets.size(), cudaMemcpyHostToDevice), "cudaMemcpy");
}

// Needed by: expect_nan(
// Any NaN will do.
int expect_nan(const char* name, const void* device, size_t byte, int size, unsigned long long infinity) {
  unsigned long long bits = 0;
  check(cudaMemcpy(&bits, static_cast<const char*>(device) + byte, size, cudaMemcpyDeviceToHost), "cudaMemcpy");
  if ((bits & ~(1ull << (8 * size - 1))) > infinity) return 0;
  std::printf("%s, byte %zu: expected a NaN, got %llx\n", name, byte, bits);
  return 1;
}

// Needed by: capture.finish(
// Until finish(), what the kernel prints goes to a file.
struct Capture {
  Capture() { std::fflush(stdout); dup2(fileno(file), 1); }
  void stop() { std::fflush(stdout); dup2(terminal, 1); }
  // Threads print in any order, so the text may have to be sorted by its lines or its letters.
  Bytes finish(size_t size, bool sort_lines, bool sort_letters) {
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    stop();
    std::rewind(file);
    std::vector<std::string> lines(1);
    for (int c; (c = std::fgetc(file)) != EOF;) c == '\n' ? lines.push_back("") : lines.back().push_back(c);
    if (sort_lines) std::sort(lines.begin(), lines.end() - 1);
    std::string text = lines[0];
    for (size_t i = 1; i < lines.size(); ++i) text += "\n" + lines[i];
    if (sort_letters) std::sort(text.begin(), text.end());
    text.resize(size);
    return Bytes(text.begin(), text.end());
  }
  std::FILE* file = std::tmpfile();
  int terminal = dup(1);
};

// Always needed.
int run() {
  cudaFunction_t anchor;
  check(cudaGetFuncBySymbol(&anchor, (const void*)repro_anchor), "cudaGetFuncBySymbol");
  CUmodule module;
  CUfunction kernel;
  FIND_MODULE;
  DRIVER(cuModuleGetFunction, &kernel, module, KERNEL_NAME);

  SET_UP_LAUNCH
  DRIVER(cuLaunchKernelEx, &config, kernel, parameters, nullptr);
  // A kernel that is built wrongly may never end. Only the end of the process stops it.
  cudaError_t state = cudaErrorNotReady;
  for (int ms = 0; ms < 3000 && (state = cudaStreamQuery(0)) == cudaErrorNotReady; ++ms) usleep(1000);
  if (state != cudaSuccess) {
    STOP_CAPTURE
    std::printf("FAIL: %s\n", state == cudaErrorNotReady ? "the kernel does not end" : cudaGetErrorString(state));
    std::fflush(stdout);
    _exit(1);
  }

  FIND_OTHER_OUTPUTS
  int wrong = 0;
  CHECK_OUTPUTS
  return wrong;
}

}  // namespace repro

int main() {
  cudaFuncAttributes attributes;
  if (const cudaError_t error = cudaFuncGetAttributes(&attributes, repro_anchor)) {
    std::printf(NO_GPU_MESSAGE, cudaGetErrorString(error));
    return NO_GPU_STATUS;
  }
  // Some miscompiled kernels are right now and then.
  int wrong = 0;
  for (int attempt = 0; attempt < ATTEMPTS && wrong == 0; ++attempt) wrong = repro::run();
  std::puts(wrong == 0 ? "PASS" : "FAIL");
  return wrong == 0 ? 0 : 1;
}
