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

// A generated module starts with helpers that serve every type and release. This keeps only the
// statements of those without which the compiler would make other PTX, or fail in another way.
absl::StatusOr<std::string> ReducePythonHelpers(const std::string& source,
                                                const runtime::Compiler& compiler,
                                                const ir::Build& build);

}  // namespace warpsmith::triage
