#pragma once

#include <cstddef>
#include <functional>

#include "absl/status/status.h"
#include "support/files.h"

namespace warpsmith::inline support {

// The cores that this process may run on.
int AllowedCores();
// The cores that a container's quota amounts to, rounded up. `membership` is as in
// /proc/self/cgroup.
int CoresOfQuota(const Path& root, const std::string& membership);

// Calls `work` for each number below `count` on `jobs` threads, and stops at the first error.
absl::Status ParallelFor(size_t count, int jobs, const std::function<absl::Status(size_t)>& work);

}  // namespace warpsmith::inline support
