#include "triage/evidence/confirmation.h"

#include <algorithm>

#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/versions.h"
#include "triage/group/cause.h"

namespace warpsmith::triage {

std::string Name(Confirmation confirmation) {
  return std::string(kConfirmationNames[static_cast<size_t>(confirmation)]);
}

absl::StatusOr<Confirmation> ParseConfirmation(std::string_view name) {
  const auto* found = std::ranges::find(kConfirmationNames, name);
  if (found == kConfirmationNames.end())
    return BadInput(Quoted(name), " is no result of a confirmation");
  return static_cast<Confirmation>(found - kConfirmationNames.begin());
}

bool StandsInForGpu(const oracles::Verdict& interpreted, oracles::VerdictClass on_gpu) {
  const auto seen = oracles::VerdictClass::Of(interpreted);
  if (!seen.is_bug() || !interpreted.built) return false;
  if (on_gpu.kind == oracles::Verdict::kFlaky) return true;
  if (!interpreted.cause.empty()) return MayShareACause(seen, on_gpu);
  return seen == on_gpu && interpreted.outcome != runtime::RunResult::kOk;
}

bool IsSafeToLaunch(const oracles::Verdict& verdict) {
  return verdict.outcome == runtime::RunResult::kOk ||
         (verdict.outcome == runtime::RunResult::kFault &&
          verdict.shown_by != runtime::Executor::kPtx);
}

absl::StatusOr<Confirmation> ConfirmOnGpu(const oracles::Testbed& testbed, const Failure& failure) {
  const oracles::Verdict& verdict = failure.verdict;
  const ir::Build& build = failure.test.build;
  if (!verdict.built || !verdict.is_bug() || !testbed.Reaches(runtime::Executor::kHardware, build))
    return Confirmation::kUntried;
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(failure.test));
  ASSIGN_OR_RETURN(oracles::Observation seen,
                   testbed.Observe(subject.Source(build), build, subject.launches));
  for (int run = 0; run < kRunsOfAVersion; ++run) {
    if (seen.results.empty() || std::ranges::any_of(seen.results, &runtime::RunResult::withheld))
      return Confirmation::kUntried;
    if (run > 0) {
      ASSIGN_OR_RETURN(seen.results, RunAgain(seen, subject.launches));
    }
    const oracles::Symptom symptom = SymptomOf(seen, subject);
    if (IsFailure(symptom)) return Confirmation::kConfirmed;
    if (symptom == oracles::Symptom::kNotJudged) return Confirmation::kUntried;
  }
  // ptxas may make anything of PTX that is undefined, even the right code.
  const bool is_undefined = verdict.stage == oracles::Stage::kFrontEnd &&
                            verdict.shown_by == runtime::Executor::kPtx &&
                            verdict.outcome != runtime::RunResult::kOk;
  // A later release of Warpsmith may print the case in another way.
  const bool is_other_code = seen.ptx != verdict.ptx;
  return !verdict.cause.empty() || is_undefined || is_other_code ? Confirmation::kInconclusive
                                                                 : Confirmation::kContradicted;
}

oracles::Verdict AfterConfirmation(oracles::Verdict verdict, Confirmation confirmation) {
  if (confirmation == Confirmation::kConfirmed) verdict.shown_by = runtime::Executor::kHardware;
  if (confirmation == Confirmation::kContradicted) {
    Append(verdict.detail, "; that would be ", verdict.name(), ", but a GPU gets it right");
    verdict.kind = oracles::Verdict::kDisputed;
  }
  return verdict;
}

}  // namespace warpsmith::triage
