// A build as each tool wants to hear it. Unless it has --fmad=true, none may fuse a product and a
// sum.
#pragma once

#include <string>
#include <vector>

#include "ir/target/build.h"

namespace warpsmith {

std::vector<std::string> NvrtcOptions(const Build& build);
std::vector<std::string> ClangOptions(const Build& build);
std::vector<std::string> PtxasOptions(const Build& build);
// For nvJitLink, from LTO IR to PTX.
std::vector<std::string> LtoOptions(const Build& build);

// As cute.compile takes them.
std::string CuteOptions(const Build& build);

}  // namespace warpsmith
