// Finds the toolchains that are installed, and the one that --toolchain means.
#pragma once

#include <optional>

#include "runtime/toolchain/toolchain.h"

namespace warpsmith::runtime {

// Where `toolchain add` puts them.
Path ToolchainCache();

// One for each version, oldest first: toolkits, wheels, conda environments and the user cache.
std::vector<Toolchain> InstalledToolchains();

// `wanted` is a folder, a ptxas, the start of a version such as 13.0, a clang, "cmd:" and a
// command, or "driver", which needs `gpu`. When it is empty, the first complete toolchain wins of
// $CUDA_HOME, $CUDA_PATH, the ptxas on $PATH, /usr/local/cuda*, the user cache, and the rest.
absl::StatusOr<Toolchain> FindToolkit(const std::string& wanted = "",
                                      const std::optional<DeviceInfo>& gpu = std::nullopt);

}  // namespace warpsmith::runtime
