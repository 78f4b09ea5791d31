// Finds the toolchains that are installed, and the one that --toolchain means.
#pragma once

#include <optional>

#include "runtime/toolchain/toolchain.h"

namespace warpsmith::runtime {

// Where `toolchain add` puts them.
Path ToolchainCache();

// One for each version, oldest first: toolkits, wheels, conda environments and the user cache.
std::vector<Toolchain> InstalledToolchains();

// The newest nvdisasm, which also reads what older releases build. It looks where toolchains are,
// and beside each of `named` that is a path. $WARPSMITH_NVDISASM, if it is set, overrides that.
// Empty if there is none.
Path FindNvdisasm(const std::vector<std::string>& named = {});
// The newest one, from the same places.
absl::StatusOr<Path> FindCuobjdump(const std::vector<std::string>& named = {});
// As 13.5.76. Empty if it does not answer as those two do.
std::string UtilityVersion(const Path& program);
inline constexpr const char* kNoNvdisasm =
    "the SASS interpreter needs nvdisasm, which `warpsmith toolchain add nvdisasm` fetches";

// `wanted` is a folder, a ptxas, the start of a version such as 13.0, a clang, "cmd:" and a
// command, or "driver", which needs `gpu`. When it is empty, the first complete toolchain wins of
// $CUDA_HOME, $CUDA_PATH, the ptxas on $PATH, /usr/local/cuda*, the user cache, and the rest.
absl::StatusOr<Toolchain> FindToolkit(const std::string& wanted = "",
                                      const std::optional<DeviceInfo>& gpu = std::nullopt);

}  // namespace warpsmith::runtime
