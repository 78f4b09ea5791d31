// Compiles CUDA C++ to PTX: by NVRTC, by clang, or by a command of the user's.
#pragma once

#include "runtime/compile/tool_runner.h"

namespace warpsmith {

// Unless the build has --fmad=true, they do not let it fuse a product and a sum.
std::vector<std::string> NvrtcOptions(const Build& build);

absl::Status CheckCudaBuild(const Toolchain& toolchain, const Build& build);
absl::StatusOr<Compiled> CompileCuda(const ToolRunner& tools, const std::string& source,
                                     const Build& build);

}  // namespace warpsmith
