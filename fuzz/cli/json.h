#pragma once

#include <iostream>

#include "support/json.h"

namespace warpsmith::fuzz {

inline void PrintJson(const Json& json) { std::cout << Dump(json) << '\n'; }

}  // namespace warpsmith::fuzz
