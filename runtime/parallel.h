#pragma once

#include <cstddef>
#include <functional>

#include "absl/status/status.h"

namespace warpsmith {

// The cores that this process may run on.
int AllowedCores();

// Calls `work` for each number below `count` on `jobs` threads, and stops at the first error.
absl::Status ParallelFor(size_t count, int jobs, const std::function<absl::Status(size_t)>& work);

}  // namespace warpsmith
