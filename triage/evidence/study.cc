#include "triage/evidence/study.h"

#include "support/status_macros.h"

namespace warpsmith::triage {

absl::StatusOr<Study> StudyFailure(const oracles::Testbed& testbed,
                                   std::span<const Configuration> configs,
                                   const FailingSubject& reduced, const Path& nvdisasm) {
  const oracles::Verdict& verdict = reduced.verdict;
  Study study;
  ASSIGN_OR_RETURN(study.dissection, Dissect(testbed, reduced, nvdisasm));
  ASSIGN_OR_RETURN(study.levels, FailingLevels(testbed, reduced));
  // The interpreter always gives the same, and a hang takes long each time.
  const bool is_repeatable =
      ShownByOf(verdict) == ShownBy::kInterpreter || verdict.kind == oracles::Verdict::kHang;
  ASSIGN_OR_RETURN(study.versions,
                   TryVersions(configs, reduced, is_repeatable ? 1 : kRunsOfAVersion));
  study.cause = {.verdict = oracles::VerdictClass::Of(verdict),
                 .signature = study.dissection.signature,
                 .levels = {study.levels},
                 .toolchains = FailsByToolchain(study.versions),
                 .message = verdict.message(),
                 .shown_by = ShownByOf(verdict)};
  // Wherever it was studied, it would fault a GPU.
  study.cause.is_costly = IsCostlyToRepeat(study.cause.verdict.verdict());
  if (reduced.build.level >= ir::Level::kDebug) study.cause.only_at = reduced.build.level;
  std::set<std::string>& sites = study.cause.fault_sites;
  sites.insert(FaultSiteOf(testbed, reduced));
  for (const Configuration& config : configs) {
    const auto tried = study.cause.toolchains.find(config.toolchain.name());
    if (config.testbed.compiler != testbed.compiler && tried != study.cause.toolchains.end() &&
        tried->second)
      sites.insert(FaultSiteOf(config.testbed, reduced));
  }
  sites.erase("");
  return study;
}

absl::StatusOr<Study> StudyFailure(const oracles::Testbed& testbed,
                                   std::span<const Configuration> configs, const Failure& reduced,
                                   const Path& nvdisasm) {
  ASSIGN_OR_RETURN(const FailingSubject subject, SubjectOf(reduced));
  ASSIGN_OR_RETURN(Study study, StudyFailure(testbed, configs, subject, nvdisasm));
  ASSIGN_OR_RETURN(study.diagnosis, Diagnose(testbed, reduced));
  study.cause.patterns = {study.diagnosis.pattern};
  // What a front end has made of the program says little of what it needed, and so does the code of
  // kernels that never ran.
  if (reduced.verdict.stage == oracles::Stage::kFrontEnd || study.cause.signature.empty() ||
      (reduced.verdict.built && !reduced.test.neighbours.empty()))
    study.cause.signature = SignatureOf(study.diagnosis.pattern);
  return study;
}

}  // namespace warpsmith::triage
