// Asks of many cases at once whether they still fail.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "triage/group/cause.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

enum class Probed : uint8_t { kUnknown, kPasses, kFails };

// A resource limit is unknown. So is a launch that was refused or never made, unless `like` is a
// failure of a compiler, which a build alone disproves.
Probed ProbedOf(const oracles::Observation& seen, const oracles::Subject& subject,
                const oracles::Verdict& like);

// All are built as `build` says. One that is missing, invalid or beyond a limit is unknown, as is
// one that fails at another point than `like` does: in the compiler, or in the run. If `like` has
// its log, so is one with another message or another hazard.
absl::StatusOr<std::vector<Probed>> ProbeEach(const oracles::Testbed& testbed,
                                              const std::vector<std::optional<ir::Case>>& cases,
                                              const ir::Build& build, const oracles::Verdict& like);

// Of ptxas's levels, or of -G and -O3 for a fault of the front end. Empty for a
// hang or a fault of the GPU, which cost too much to repeat, and if some level cannot be judged.
absl::StatusOr<Levels> FailingLevels(const oracles::Testbed& testbed,
                                     const FailingSubject& failure);

// Empty but for a crash whose place can be told.
std::string FaultSiteOf(const oracles::Testbed& testbed, const FailingSubject& failure);

// A fault costs nothing on the interpreter.
inline bool IsCostlyToRepeat(const oracles::Verdict& verdict) {
  return verdict.kind == oracles::Verdict::kHang ||
         (verdict.kind == oracles::Verdict::kRuntimeFault &&
          verdict.shown_by != runtime::Executor::kMachineCode);
}

}  // namespace warpsmith::triage
