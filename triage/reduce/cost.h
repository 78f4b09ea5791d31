#pragma once

#include <cstdint>

#include "ir/program/program.h"

namespace warpsmith {

// How hard a case is to read. The reducer only takes steps that lower it, and so always ends.
int64_t Cost(const Case& test);

}  // namespace warpsmith
