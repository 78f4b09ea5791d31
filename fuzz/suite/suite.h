// Checks every kernel of many files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fuzz/check/kernel_file.h"
#include "fuzz/inputs/folders.h"
#include "support/json.h"

namespace warpsmith::fuzz {

struct SuiteOptions {
  std::vector<std::string> paths;
  int jobs = 0;  // 0 for one for each core.
  bool ignores_cache = false;
};

// Visits each kernel of a file that `options` asks for. The key is the same for the same kernel, or
// empty if nothing tells.
absl::Status ForEachKernel(
    const InputFile& file, KernelOptions options, const ToolsetOptions& toolset,
    const std::function<absl::Status(KernelOptions, std::string key)>& visit);

// The JsonReport of each kernel less the builds that passed, in the order of the files. A file that
// was found in a folder and cannot be read is a kernel that is not judged. It says how far it has
// come on standard error.
absl::StatusOr<std::vector<Json>> CheckSuite(const SuiteOptions& suite, const KernelOptions& kernel,
                                             ToolsetOptions toolset);

}  // namespace warpsmith::fuzz
