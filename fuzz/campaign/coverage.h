// Which forms of copies and cooperation a kernel has, for a campaign's coverage table.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::fuzz {

// Only a run can show this one.
inline constexpr const char* kSpillsItem = "registers spilled";

// All items, in the order of the table.
std::vector<std::string> CoverageItems();
std::set<std::string> CoveredBy(const ir::Program& program, const ir::Build& build);

}  // namespace warpsmith::fuzz
