// Runs the threads of one cluster to their end.
#pragma once

#include <cstdint>

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

// Each step that a thread takes comes out of `budget`.
absl::Status RunCluster(PtxMachine& machine, int64_t& budget);

}  // namespace warpsmith::oracles
