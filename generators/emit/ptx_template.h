#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/op.h"

namespace warpsmith {

// The instructions of `op` (see Op::ptx), without semicolons. `temporary` names a fresh register
// of so many bits.
std::vector<std::string> FillPtxTemplate(const Op& op, const std::string& destination,
                                         const std::vector<std::string>& sources,
                                         const std::function<std::string(int bits)>& temporary);

}  // namespace warpsmith
