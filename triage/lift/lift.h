// Looks for plain CUDA C++ that reaches a bug, which tells whether ordinary programs can meet it.
#pragma once

#include <optional>

#include "triage/evidence/study.h"

namespace warpsmith::triage {

// The case by the cuda route, spelled with no inline PTX, if it then fails in the same stage. With
// a `study` of that very case, it also tries inputs in place of constants, and the other ops that
// the study has found to fail. That takes some seconds.
absl::StatusOr<std::optional<ir::Case>> LiftToCpp(const Configuration& config,
                                                  const Failure& reduced,
                                                  const Study* study = nullptr);

// The same for the case on the cuda route that the studied one came from, which may be large.
absl::StatusOr<std::optional<ir::Case>> ReduceToCpp(const Configuration& config,
                                                    const Failure& in_cuda, const Study& study);

}  // namespace warpsmith::triage
