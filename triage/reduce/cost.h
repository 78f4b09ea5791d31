#pragma once

#include <cstdint>

#include "ir/program/program.h"

namespace warpsmith::triage {

// How hard a case is to read. The reducer only takes steps that lower it, and so always ends.
int64_t Cost(const ir::Case& test);

}  // namespace warpsmith::triage
