// A Warpsmith binary is also each of the workers that it starts.
#pragma once

#include <optional>

#include "support/files.h"

namespace warpsmith::runtime {

// If the arguments name a worker, runs it and gives its exit code.
std::optional<int> RunWorker(int argc, char** argv);

// This names the running binary even after a rebuild has replaced the file.
Path OwnBinary();

}  // namespace warpsmith::runtime
