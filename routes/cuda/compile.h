// Compiles CUDA C++ to PTX: by NVRTC, by clang, or by a command of the user's.
#pragma once

#include <array>

#include "runtime/compile/tool_runner.h"

namespace warpsmith::routes {

// Unless the build has --fmad=true, they do not let it fuse a product and a sum.
std::vector<std::string> NvrtcOptions(const ir::Build& build);

// Empty files will do for these.
inline constexpr std::array kHeadersThatClangWants = {"texture_fetch_functions.h",
                                                      "curand_mtgp32_kernel.h"};

// For clang or a command of the user's. clang has yet to be told where the toolkit is.
std::vector<std::string> OwnFrontEndCommand(const runtime::Toolchain& toolchain,
                                            const ir::Build& build, const std::string& source,
                                            const std::string& output);

absl::Status CheckCudaBuild(const runtime::Toolchain& toolchain, const ir::Build& build);
absl::StatusOr<runtime::Compiled> CompileCuda(const runtime::ToolRunner& tools,
                                              const std::string& source, const ir::Build& build);

}  // namespace warpsmith::routes
