// The flags that a project builds its .cu files with, from its compile_commands.json.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "support/files.h"

namespace warpsmith::fuzz {

inline constexpr const char* kCompileCommands = "compile_commands.json";

struct CompileCommand {
  std::vector<std::string> options = {};  // Those that bear on device code, as NVRTC takes them.
  std::vector<std::string> targets = {};  // As sm_90a.
};

// By the canonical path of each source. Of several commands for one, the first.
using CompileCommands = std::map<Path, CompileCommand>;

absl::StatusOr<CompileCommands> ReadCompileCommands(const Path& file);

// The nearest one that may be for that source: in a folder above it, or in that folder's `build`.
// Empty if there is none.
Path FindCompileCommands(const Path& source);

}  // namespace warpsmith::fuzz
