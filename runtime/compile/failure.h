// Tells the ways in which a compiler's process can fail apart.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "runtime/compile/compiler.h"
#include "support/process.h"

namespace warpsmith::runtime {

inline constexpr const char* kDriverTool = "the driver's JIT";

// What came of `tool`, which did not succeed. It is an error if neither the compiler nor its input
// is the cause. `by_exit` is what an ordinary exit means, for a tool whose exit code says that.
absl::StatusOr<Compiled> JudgeFailure(const std::string& tool, const ProcessResult& result,
                                      std::optional<Compiled::Outcome> by_exit = std::nullopt);

}  // namespace warpsmith::runtime
