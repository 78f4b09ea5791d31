// NVRTC as a command, which the warpsmith binary runs in a child process.
#pragma once

#include <string>
#include <vector>

namespace warpsmith {

// The exit code for a failure that is not the source's or the compiler's.
inline constexpr int kNvrtcWorkerBroken = 125;

// `arguments` are the library, the source file, the PTX file to write, and NVRTC's options. Prints
// the log and gives an exit code: 1 if the source does not compile.
int RunNvrtcWorker(const std::vector<std::string>& arguments);

}  // namespace warpsmith
