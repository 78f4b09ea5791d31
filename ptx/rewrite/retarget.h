// Makes PTX fit a target and a toolchain other than those it was written for.
#pragma once

#include <string>

#include "ir/target/build.h"
#include "ptx/module.h"

namespace warpsmith::ptx {

struct Retargeted {
  std::string ptx;      // With the same lines.
  std::string changes;  // As ".target sm_100a to sm_90a". Empty if there are none.
};

// Changes only .target and .version. Whether the instructions allow it is for ptxas to say.
Retargeted Retarget(std::string ptx, const Module& module, const ir::Arch& arch,
                    int newest_version);

}  // namespace warpsmith::ptx
