// Launches for a kernel that came with none. The emulator has seen each to be safe.
#pragma once

#include <vector>

#include "oracles/launch_guess/draft.h"

namespace warpsmith::oracles {

struct Guesswork {
  const ptx::Module& module;  // Whose meaning is the reference.
  std::string kernel;
  Signature signature;
  Geometry given = {};
  // For C++, where `module` is the unoptimised build.
  const ptx::Module* optimised = nullptr;
  const SourceTypes* types = nullptr;
};

// The one that checks most comes first. The error, if none is safe, is that of the first try.
absl::StatusOr<std::vector<ir::Launch>> GuessLaunches(const Guesswork& work);

}  // namespace warpsmith::oracles
