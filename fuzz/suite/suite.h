// Checks every kernel of many files.
#pragma once

#include <string>
#include <vector>

#include "fuzz/check/kernel_file.h"
#include "support/json.h"

namespace warpsmith::fuzz {

struct SuiteOptions {
  std::vector<std::string> paths;
  int jobs = 0;  // 0 for one for each core.
  bool ignores_cache = false;
};

// The JsonReport of each kernel less the builds that passed, in the order of the files. A file that
// was found in a folder and cannot be read is a kernel that is not judged. It says how far it has
// come on standard error.
absl::StatusOr<std::vector<Json>> CheckSuite(const SuiteOptions& suite, const KernelOptions& kernel,
                                             ToolsetOptions toolset);

}  // namespace warpsmith::fuzz
