#include "triage/evidence/study.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "support/status_macros.h"
#include "triage/evidence/generalise.h"
#include "triage/evidence/probe.h"

namespace warpsmith::triage {

absl::StatusOr<Study> StudyFailure(const oracles::Testbed& testbed,
                                   std::span<const Configuration> configs, const Failure& reduced,
                                   const Causes& known) {
  constexpr absl::Duration kLongestGeneralising = absl::Seconds(20);
  Study study;
  ASSIGN_OR_RETURN(study.diagnosis, Diagnose(testbed, reduced));
  ASSIGN_OR_RETURN(study.levels, FailingLevels(testbed, reduced));
  // The interpreter always gives the same.
  const int runs = ShownByOf(reduced.verdict) == ShownBy::kInterpreter ? 1 : kRunsOfAVersion;
  ASSIGN_OR_RETURN(study.versions, TryVersions(configs, reduced, runs));
  study.cause = {.verdict = oracles::VerdictClass::Of(reduced.verdict),
                 .patterns = {study.diagnosis.pattern},
                 .levels = {study.levels},
                 .message = reduced.verdict.message(),
                 .shown_by = ShownByOf(reduced.verdict)};
  // Wherever it was studied, it would fault a GPU.
  study.cause.is_costly = IsCostlyToRepeat(study.cause.verdict.verdict());
  if (study.cause.shown_by == ShownBy::kInterpreter || !reduced.verdict.cause.empty())
    study.cause.hazard = reduced.verdict.hazard();
  if (const std::string site = FaultSiteOf(testbed, reduced); !site.empty())
    study.cause.fault_sites = {site};
  if (reduced.test.build.level >= ir::Level::kDebug) study.cause.only_at = reduced.test.build.level;
  study.cause.toolchains = FailsByToolchain(study.versions);
  if (std::ranges::any_of(known,
                          [&](const auto& wider) { return IsCoveredBy(study.cause, *wider); }))
    return study;
  ASSIGN_OR_RETURN(Generalisation wider, Generalise(testbed, reduced, study.diagnosis, study.levels,
                                                    absl::Now() + kLongestGeneralising));
  study.cause.patterns = {std::move(wider.pattern)};
  study.passing = std::move(wider.passing);
  return study;
}

}  // namespace warpsmith::triage
