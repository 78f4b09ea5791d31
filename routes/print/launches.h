#pragma once

#include <string>
#include <vector>

#include "ir/launch/launch.h"
#include "ir/program/program.h"

namespace warpsmith::routes {

// The name of the `position`th kernel of an emitted module.
std::string KernelName(int position, const ir::Build& build = {});

// The blocks that bounds=blocks asks a multiprocessor to hold, which leaves a thread 64 registers.
int ResidentBlocks(const ir::Program& program);

// One launch for each input set, of a kernel as the emitters write it. The output starts out
// poisoned, so that a missing store shows.
std::vector<ir::Launch> LaunchesOf(const ir::Case& test, int position);

}  // namespace warpsmith::routes
