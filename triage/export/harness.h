// The host code of a reproducer: one launch, and the check of its buffers.
#pragma once

#include <string>

#include "oracles/judge/verdict.h"

namespace warpsmith {

// With no launch, it only has to build.
std::string HarnessOf(const Subject& subject, const Verdict& verdict);

}  // namespace warpsmith
