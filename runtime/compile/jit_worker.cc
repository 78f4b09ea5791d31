#include <cstdlib>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "ir/target/build.h"
#include "runtime/compile/workers.h"
#include "runtime/device/cuda_driver.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// CUjit_option
enum JitOption : uint8_t {
  kMaxRegisters = 0,
  kErrorLog = 5,
  kErrorLogBytes = 6,
  kLevel = 7,
  kDebugInfo = 11,
  kLineInfo = 13
};
constexpr int kPtxInput = 1;

struct JitOptions {
  void Add(JitOption name, uint64_t value) {
    names.push_back(name);
    values.push_back(value);
  }

  std::vector<int> names;
  std::vector<uint64_t> values;  // Each a number or a pointer.
};

JitOptions OptionsOf(const ir::Build& build, std::string& log) {
  JitOptions options;
  options.Add(kErrorLog, reinterpret_cast<uint64_t>(log.data()));
  options.Add(kErrorLogBytes, log.size());
  const bool debug =
      build.level == ir::Level::kDebug && !build.Has(ir::BuildOption::kOptimisedDebug);
  // Its levels go up to 4, the default.
  const int level = build.level >= ir::Level::kO3 ? 4 : static_cast<int>(build.level);
  options.Add(kLevel, debug ? 0 : level);
  if (debug) options.Add(kDebugInfo, 1);
  if (!debug && build.Has(ir::BuildOption::kLineInfo)) options.Add(kLineInfo, 1);
  if (build.max_registers != 0) options.Add(kMaxRegisters, build.max_registers);
  return options;
}

// False if the input or the compiler is at fault, and else an error.
absl::StatusOr<bool> JudgeJitFailure(const CudaDriver& cuda, int result, const std::string& log) {
  const absl::Status error = cuda.Check(result);
  if (result == kCudaUnsupportedPtxVersion)
    return absl::UnavailableError(Cat(
        "the PTX is newer than the driver; update the driver, or leave out --toolchain driver\n",
        log));
  // The linker has no code of its own for a symbol that it misses.
  const bool is_of_input = !log.empty() && (result == kCudaUnknown || !absl::IsAborted(error));
  if (!is_of_input && result != kCudaOutOfMemory) return error;
  std::cout << log << (result == kCudaOutOfMemory ? "\nout of memory\n" : "\n") << std::flush;
  return false;
}

}  // namespace

// The JIT needs a context, in which nothing is ever launched.
absl::StatusOr<bool> RunJitWorker(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3) return BadInput("jit-worker takes a build, an output and inputs");
  ASSIGN_OR_RETURN(const ir::Build build,
                   ir::ParseBuild(Split(arguments[0], ' '), {}, std::array{&ir::kPtxLanguage}));
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const CudaDriver cuda;
  ASSIGN_OR_RETURN(const int device, cuda.Start(0));
  ASSIGN_OR_RETURN(const CudaDriver::Owned context, cuda.OpenContext(device));

  std::string log(size_t{1} << 16, '\0');
  JitOptions options = OptionsOf(build, log);
  CudaDriver::Handle link = nullptr;
  RETURN_IF_ERROR(cuda.Check(
      cuda.create_link(options.names.size(), options.names.data(), options.values.data(), &link)));
  const absl::Cleanup destroy = [&] { cuda.destroy_link(link); };
  int result = 0;
  for (size_t i = 2; i < arguments.size() && result == 0; ++i)
    result = cuda.add_file_to_link(link, kPtxInput, arguments[i].c_str(), 0, nullptr, nullptr);
  const char* cubin = nullptr;
  size_t size = 0;
  if (result == 0) result = cuda.complete_link(link, &cubin, &size);
  if (result != 0) return JudgeJitFailure(cuda, result, log.substr(0, log.find('\0')));
  RETURN_IF_ERROR(WriteFile(arguments[1], {cubin, size}));
  return true;
}

}  // namespace warpsmith::runtime
