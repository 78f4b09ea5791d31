#include <algorithm>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "runtime/compile/workers.h"
#include "support/files.h"
#include "support/shared_library.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

using NvrtcProgram = void*;
constexpr int kCompilationError = 6;
constexpr int kInternalError = 11;

}  // namespace

absl::StatusOr<bool> RunNvrtcWorker(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3) return BadInput("nvrtc-worker takes a library, a source and an output");
  // NVRTC opens this by its bare name, which finds nothing outside the loader's path.
  std::vector<SharedLibrary> built_ins;
  for (const Path& library : EntriesOf(Path(arguments[0]).parent_path(), "libnvrtc-builtins.so."))
    built_ins.emplace_back(library);
  const bool lto = std::ranges::count(arguments, "-dlto") > 0;
  SharedLibrary nvrtc(arguments[0]);
  auto* create = nvrtc.Function<int(NvrtcProgram*, const char*, const char*, int, void*, void*)>(
      "nvrtcCreateProgram");
  auto* destroy = nvrtc.Function<int(NvrtcProgram*)>("nvrtcDestroyProgram");
  auto* compile = nvrtc.Function<int(NvrtcProgram, int, const char* const*)>("nvrtcCompileProgram");
  auto* describe = nvrtc.Function<const char*(int)>("nvrtcGetErrorString");
  auto* version = nvrtc.Function<int(int*, int*)>("nvrtcVersion");
  auto* log_size = nvrtc.Function<int(NvrtcProgram, size_t*)>("nvrtcGetProgramLogSize");
  auto* get_log = nvrtc.Function<int(NvrtcProgram, char*)>("nvrtcGetProgramLog");
  auto* output_size =
      nvrtc.Function<int(NvrtcProgram, size_t*)>(lto ? "nvrtcGetLTOIRSize" : "nvrtcGetPTXSize");
  auto* get_output =
      nvrtc.Function<int(NvrtcProgram, char*)>(lto ? "nvrtcGetLTOIR" : "nvrtcGetPTX");
  RETURN_IF_ERROR(nvrtc.status());

  ASSIGN_OR_RETURN(const std::string source, ReadFile(arguments[1]));
  NvrtcProgram program = nullptr;
  if (const int error =
          create(&program, source.c_str(), arguments[1].c_str(), 0, nullptr, nullptr)) {
    return absl::InternalError(describe(error));
  }
  const absl::Cleanup release = [&] { destroy(&program); };
  const auto fetch = [&](auto* size_of, auto* get) {
    size_t size = 1;
    size_of(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    if (!lto || get == get_log) text.pop_back();
    return text;
  };

  std::vector<const char*> options;
  for (size_t i = 3; i < arguments.size(); ++i) options.push_back(arguments[i].c_str());
  // From 12.9 on NVRTC starts the driver to use its cache, which costs time and could hide a
  // compile.
  std::pair<int, int> release_number;
  version(&release_number.first, &release_number.second);
  if (release_number >= std::pair(12, 9)) options.push_back("--no-cache");

  const int result = compile(program, static_cast<int>(options.size()), options.data());
  std::cout << fetch(log_size, get_log)
            << (result == kInternalError ? "\nNVRTC: internal error\n" : "") << std::flush;
  if (result == kCompilationError || result == kInternalError) return false;
  if (result != 0) return absl::InternalError(describe(result));
  RETURN_IF_ERROR(WriteFile(arguments[2], fetch(output_size, get_output)));
  return true;
}

}  // namespace warpsmith::runtime
