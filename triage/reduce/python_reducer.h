// Shrinks Python by its statements.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "runtime/compile/compiler.h"

namespace warpsmith::triage {

// It drops statements, and puts the bodies of branches and loops in their places, for as long as
// `still_fails` takes the result. An error of that ends it.
absl::StatusOr<std::string> ReducePython(
    const std::string& source,
    const std::function<absl::StatusOr<bool>(const std::string&)>& still_fails);

// A generated module starts with helpers that serve every type, one statement to a line. This
// leaves out the lines of those that do not run. To drop all that leaves the PTX alone would also
// drop what the compiler wrongly ignores.
absl::StatusOr<std::string> WithoutIdleHelpers(const std::string& source,
                                               const runtime::Compiler& compiler,
                                               const ir::Build& build);

}  // namespace warpsmith::triage
