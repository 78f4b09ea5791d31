// Changes PTX that has no program behind it, such as a user's own kernel.
#pragma once

#include <optional>
#include <string>

#include "ir/target/build.h"
#include "ptx/rewrite/edit.h"
#include "support/random.h"

namespace warpsmith::generators {

// It changes a few neighbouring instructions that compute, and leaves accesses, branches and
// barriers as they are. The result need not be well defined, nor even compile. Nothing if no
// instruction computes.
std::optional<std::string> MutatePtx(const ptx::PtxText& ptx, const ir::Build& build,
                                     Random& random);

}  // namespace warpsmith::generators
