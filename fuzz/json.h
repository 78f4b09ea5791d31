#pragma once

#include <iostream>

#include "triage/json.h"

namespace warpsmith {

inline void PrintJson(const Json& json) { std::cout << Dump(json) << '\n'; }

}  // namespace warpsmith
