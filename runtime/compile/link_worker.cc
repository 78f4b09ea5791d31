#include <algorithm>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "runtime/compile/workers.h"
#include "support/files.h"
#include "support/shared_library.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {

absl::StatusOr<bool> RunLinkWorker(const std::vector<std::string>& arguments) {
  using Linker = void*;
  constexpr int kCubinInput = 1;
  constexpr int kLtoInput = 3;
  if (arguments.size() < 3) return BadInput("link-worker takes a library, an output and inputs");
  const bool to_ptx = std::ranges::count(arguments, "-ptx") > 0;
  SharedLibrary library(arguments[0]);
  auto* create = library.Function<int(Linker*, uint32_t, const char* const*)>("nvJitLinkCreate");
  auto* destroy = library.Function<int(Linker*)>("nvJitLinkDestroy");
  auto* add = library.Function<int(Linker, int, const char*)>("nvJitLinkAddFile");
  auto* complete = library.Function<int(Linker)>("nvJitLinkComplete");
  auto* log_size = library.Function<int(Linker, size_t*)>("nvJitLinkGetErrorLogSize");
  auto* get_log = library.Function<int(Linker, char*)>("nvJitLinkGetErrorLog");
  auto* output_size = library.Function<int(Linker, size_t*)>(
      to_ptx ? "nvJitLinkGetLinkedPtxSize" : "nvJitLinkGetLinkedCubinSize");
  auto* get_output = library.Function<int(Linker, char*)>(to_ptx ? "nvJitLinkGetLinkedPtx"
                                                                 : "nvJitLinkGetLinkedCubin");
  RETURN_IF_ERROR(library.status());

  std::vector<const char*> options = {"-no-cache"};
  std::vector<const char*> inputs;
  for (size_t i = 2; i < arguments.size(); ++i)
    (arguments[i].starts_with('-') ? options : inputs).push_back(arguments[i].c_str());
  Linker linker = nullptr;
  int error = create(&linker, options.size(), options.data());
  // Older releases have no cache to turn off.
  if (error != 0) error = create(&linker, options.size() - 1, options.data() + 1);
  if (error != 0)
    return absl::InternalError(Cat("nvJitLink does not take these options: error ", error));
  const absl::Cleanup release = [&] { destroy(&linker); };
  const auto fetch = [&](auto* size_of, auto* get) {
    size_t size = 0;
    size_of(linker, &size);
    std::string bytes(size, '\0');
    if (size > 0) get(linker, bytes.data());
    return bytes;
  };
  const auto as_text = [](const std::string& bytes) { return bytes.substr(0, bytes.find('\0')); };

  int result = 0;
  for (const char* input : inputs)
    result = result != 0 ? result : add(linker, to_ptx ? kLtoInput : kCubinInput, input);
  if (result == 0) result = complete(linker);
  const std::string output = result == 0 ? fetch(output_size, get_output) : "";
  std::cout << as_text(fetch(log_size, get_log))
            << (output.empty() ? Cat("\nnvJitLink: error ", result, "\n") : "") << std::flush;
  if (output.empty()) return false;
  RETURN_IF_ERROR(WriteFile(arguments[1], to_ptx ? as_text(output) : output));
  return true;
}

}  // namespace warpsmith::runtime
