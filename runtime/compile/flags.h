// A build as ptxas wants to hear it.
#pragma once

#include <string>
#include <vector>

#include "ir/target/build.h"

namespace warpsmith::runtime {

// As nvcc passes them. Unless the build has --fmad=true, ptxas may not fuse a product and a sum.
std::vector<std::string> PtxasOptions(const ir::Build& build);

}  // namespace warpsmith::runtime
