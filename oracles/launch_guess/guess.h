// Launches for a kernel that came with none. Each is a guess that the emulator has seen to be safe.
#pragma once

#include <optional>
#include <vector>

#include "oracles/cpp_source/source_types.h"
#include "oracles/launch_guess/signature.h"
#include "oracles/ptx_emulator/emulator.h"

namespace warpsmith::oracles {

// What the user said of the launch.
struct Geometry {
  std::optional<ir::Dim3> grid;
  std::optional<ir::Dim3> block;
  std::optional<ir::Dim3> cluster;
  std::optional<uint32_t> shared_bytes;
};

struct Guesses {
  std::vector<ir::Launch> launches;  // The one that checks most comes first.
  int dropped = 0;
  absl::Status first_error;  // Of those dropped.
};

// An optimised build shows best how parameters are used, but may have dropped a use that the
// unoptimised one has.
Signature JoinSignatures(Signature optimised, const Signature& unoptimised);

// The error, if no guess is safe, is that of the first.
absl::StatusOr<Guesses> GuessLaunches(const Kernel& kernel, const std::string& name,
                                      const Signature& signature, const Geometry& given,
                                      const SourceTypes& types = {});

}  // namespace warpsmith::oracles
