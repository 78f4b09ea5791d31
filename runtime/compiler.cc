#include "runtime/compiler.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/nvrtc_worker.h"
#include "runtime/process.h"

namespace warpsmith {
namespace {

// Both compilers spend about a fifth of their time on malloc and page faults without this.
constexpr const char* kFastMalloc =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.trim_"
    "threshold=1073741824"
    ":glibc.malloc.mmap_threshold=33554432:glibc.malloc.tcache_count=1000";

bool Mentions(const std::string& log, std::initializer_list<const char*> phrases) {
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return log.find(phrase) != std::string::npos; });
}

absl::StatusOr<Compiled> Failure(const std::string& tool, const ProcessResult& result) {
  const std::string& log = result.output;
  if (Mentions(log, {"No space left", "Could not open output", "could not be opened",
                     "Unknown option", "unrecognized option", "is not defined for option",
                     "invalid value for", "error while loading shared"}) ||
      result.exit_code == kNvrtcWorkerBroken) {
    return absl::UnavailableError(Cat(tool, " cannot do its work: ", log));
  }
  if (Mentions(log, {"Register allocation failed", "Insufficient registers",
                     "register target constraints", "uses too much", "Memory allocation failure",
                     "out of memory", "bad_alloc"})) {
    return Compiled{Compiled::kResourceLimit, "", log};
  }
  switch (result.signal) {
    case 0:
      return Compiled{Mentions(log, {"Internal error", "internal error", "Internal compiler error",
                                     "Internal Compiler Error"})
                          ? Compiled::kCrash
                          : Compiled::kReject,
                      "", log};
    case SIGXCPU:
      return Compiled{Compiled::kHang, "", Cat(tool, " ran past its time limit\n", log)};
    case SIGSEGV:
    case SIGBUS:
    case SIGILL:
    case SIGFPE:
    case SIGTRAP:
    case SIGABRT:
      return Compiled{Compiled::kCrash, "",
                      Cat(tool, " died of SIG", sigabbrev_np(result.signal), "\n", log)};
    default:
      return absl::UnavailableError(
          Cat(tool, " was killed from outside, by signal ", result.signal));
  }
}

}  // namespace

std::vector<std::string> NvrtcOptions(const Build& build) {
  std::vector<std::string> options = {Cat("-arch=compute_", build.arch.number, build.arch.suffix),
                                      "--fmad=false"};
  if (build.front_end_arch != 0) options[0] = Cat("-arch=compute_", build.front_end_arch);
  if (build.level >= Level::kDebug) options.emplace_back(Name(build.level));
  return options;
}

std::vector<std::string> PtxasOptions(const Build& build) {
  std::vector<std::string> options = {"-arch=" + build.arch.name(), "--fmad=false"};
  if (build.level == Level::kDebug) {
    options.insert(options.end(),
                   {"-g", "--dont-merge-basicblocks", "--return-at-end"});  // As nvcc -G passes.
  } else {
    options.emplace_back(Name(build.level));
  }
  if (build.max_registers != 0) options.push_back(Cat("-maxrregcount=", build.max_registers));
  return options;
}

absl::StatusOr<Compiled> NvidiaCompiler::CompileCuda(const std::string& source,
                                                     const Build& build) const {
  const Toolchain& toolchain = options_.toolchain;
  if (!toolchain.compiles_cuda()) {
    return absl::NotFoundError(
        Cat("the toolchain of ", toolchain.ptxas.string(),
            " has no NVRTC or no headers; use the PTX route, or a whole toolkit"));
  }
  std::vector<std::string> command = {options_.worker,
                                      "nvrtc-worker",
                                      toolchain.nvrtc,
                                      "kernel.cu",
                                      "kernel.ptx",
                                      "-w",
                                      "-I" + toolchain.headers.string(),
                                      "-I" + (toolchain.headers / "cccl").string()};
  std::ranges::copy(options_.user_options, std::back_inserter(command));
  std::ranges::copy(NvrtcOptions(build), std::back_inserter(command));
  return Run(std::move(command), source, "kernel.cu", "kernel.ptx");
}

absl::StatusOr<Compiled> NvidiaCompiler::Assemble(const std::string& ptx,
                                                  const Build& build) const {
  std::vector<std::string> command = {options_.toolchain.ptxas, "kernel.ptx", "-o", "kernel.cubin",
                                      "-w"};
  std::ranges::copy(PtxasOptions(build), std::back_inserter(command));
  // ptxas refuses text that is not ASCII even in a comment, where it does no harm.
  std::string ascii = ptx;
  std::ranges::replace_if(ascii, [](char c) { return static_cast<unsigned char>(c) > 127; }, '?');
  return Run(std::move(command), ascii, "kernel.ptx", "kernel.cubin");
}

absl::StatusOr<Compiled> NvidiaCompiler::Run(std::vector<std::string> command,
                                             const std::string& input, const char* input_name,
                                             const char* output_name) const {
  constexpr size_t kBytesASecond = 20'000;  // Far below what either compiler manages.
  const std::string tool = command[0] == options_.worker ? "NVRTC" : "ptxas";
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / input_name, input));
  ASSIGN_OR_RETURN(const ProcessResult result,
                   RunProcess({.command = std::move(command),
                               .folder = folder.path(),
                               .environment = kFastMalloc,
                               .cpu_seconds = options_.cpu_seconds +
                                              static_cast<int>(input.size() / kBytesASecond)},
                              options_.stop));
  if (result.exit_code != 0) return Failure(tool, result);
  ASSIGN_OR_RETURN(std::string output, ReadFile(folder.path() / output_name));
  return Compiled{Compiled::kOk, std::move(output), result.output};
}

}  // namespace warpsmith
