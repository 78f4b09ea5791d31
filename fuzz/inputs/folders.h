// The files that may hold kernels, among the paths that a user names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fuzz/inputs/compile_commands.h"

namespace warpsmith::fuzz {

struct InputFile {
  Path path;
  bool was_named = false;  // Or else it was found, and need hold no kernel.
  std::optional<CompileCommand> command = {};
};

// In the order of `paths`, and within a folder by name. Each comes once. A compile_commands.json
// stands for its .cu files.
absl::StatusOr<std::vector<InputFile>> FindInputFiles(const std::vector<std::string>& paths);

}  // namespace warpsmith::fuzz
