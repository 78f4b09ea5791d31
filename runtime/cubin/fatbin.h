// The GPU code in a cubin, a fatbin, an object, an archive, a shared library or an executable.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "support/files.h"

namespace warpsmith::runtime {

// What nvcc made of one source file. Each is a file, which lasts while it is being visited.
struct Fatbin {
  struct Cubin {
    Path file;
    std::string target;  // As sm_90a.
  };

  std::vector<Path> ptx = {};
  std::vector<Cubin> cubins = {};
};

// By its first bytes.
bool IsBinary(const Path& path);

// One at a time, as a library may have gigabytes of them. `find_cuobjdump` is called only if there
// is one.
absl::Status ForEachFatbin(const Path& binary,
                           const std::function<absl::StatusOr<Path>()>& find_cuobjdump,
                           const std::function<absl::Status(const Fatbin&)>& visit);

// The target of the PTX that a cubin was made from, as 80 for compute_80, or 0 if it does not say.
int VirtualTargetOf(std::string_view cubin);
// Whether it has yet to be linked.
bool IsRelocatable(std::string_view cubin);

}  // namespace warpsmith::runtime
