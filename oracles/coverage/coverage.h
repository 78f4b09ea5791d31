// How much of a kernel some launches put to the test.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/launch/launch.h"
#include "ptx/module.h"

namespace warpsmith::oracles {

struct Coverage {
  double share() const {
    return instructions == 0 ? 0 : static_cast<double>(checked) / instructions;
  }

  int instructions = 0;  // Of the kernel and of all that it may call.
  int checked = 0;       // Those that ran and reached a compared output.
  // Where the others are, as "norm.cu:12-14". Without line information, as "PTX:30-41".
  std::vector<std::string> unchecked = {};
};

// A launch that fails checks nothing.
absl::StatusOr<Coverage> MeasureCoverage(const ptx::Module& module,
                                         std::span<const ir::Launch> launches);

}  // namespace warpsmith::oracles
