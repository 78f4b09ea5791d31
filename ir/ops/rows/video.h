// What triage needs of the video instructions beside their rows.
#pragma once

#include <string>

#include "ir/ops/op.h"

namespace warpsmith::ir {

// A template that does the op's work in 64-bit arithmetic, for the forms that every ptxas expands
// wrongly (docs/oracles.md). Empty for any other op.
std::string WrittenOut(const Op& op);

}  // namespace warpsmith::ir
