#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::ptx {

// The instructions of a template (see Op::ptx), without semicolons. `temporary` names a fresh
// register of so many bits.
std::vector<std::string> FillPtxTemplate(std::string_view code, const std::string& destination,
                                         const std::vector<std::string>& sources,
                                         const std::function<std::string(int bits)>& temporary);

}  // namespace warpsmith::ptx
