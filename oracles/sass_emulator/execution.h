// One execution of a launch, from its arguments to its outputs.
#pragma once

#include "oracles/sass_emulator/decode/program.h"
#include "oracles/sass_emulator/execute/choices.h"

namespace warpsmith::oracles::sass {

struct Execution {
  absl::Status
      status;  // As Cluster::Run gives it, or InvalidArgument for a launch that does not fit.
  std::vector<Cells> outputs = {};
  Trace trace = {};
};

// A step is one instruction of one warp.
Execution Execute(const Program& program, const runtime::CubinImage::Kernel& kernel,
                  const ir::Launch& launch, const Choices& choices, int64_t most_steps);

}  // namespace warpsmith::oracles::sass
