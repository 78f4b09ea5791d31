#pragma once

#include "absl/status/statusor.h"
#include "ir/program/program.h"
#include "support/scanner.h"

namespace warpsmith::ir {

inline constexpr uint64_t kLargestWsNumber = 1 << 20;

// Reads and verifies what follows the word `kernel` or `neighbour`.
absl::StatusOr<Program> ParseProgram(Scanner& in, const Build& build);

}  // namespace warpsmith::ir
