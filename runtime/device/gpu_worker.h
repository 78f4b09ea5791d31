// The GPU worker, which the warpsmith binary runs in a child process.
#pragma once

namespace warpsmith::runtime {

// Serves requests on standard input and output until they close, or a kernel faults or hangs.
int RunGpuWorker(int ordinal);

}  // namespace warpsmith::runtime
