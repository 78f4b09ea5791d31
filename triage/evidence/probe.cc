#include "triage/evidence/probe.h"

#include "ir/program/verify.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

constexpr size_t kCasesInModule = 128;
// A module that breaks the compiler is split until each culprit stands alone.
constexpr size_t kCrashingCasesInModule = 8;

Probed ProbedOf(const Screened& screened, const Verdict& like) {
  const Symptom symptom = screened.symptom;
  if (symptom == Symptom::kNone) return Probed::kPasses;
  if (symptom == Symptom::kNotJudged ||
      (!like.detail.empty() && screened.message != like.message()))
    return Probed::kUnknown;
  return (symptom == Symptom::kCompileFailure) == like.built ? Probed::kUnknown : Probed::kFails;
}

}  // namespace

Probed ProbedOf(const Observation& seen, const Subject& subject, const Verdict& like) {
  const Symptom symptom = SymptomOf(seen, subject);
  if (IsFailure(symptom)) return Probed::kFails;
  return symptom == Symptom::kNone || (seen.compiled.ok() && !like.built) ? Probed::kPasses
                                                                          : Probed::kUnknown;
}

absl::StatusOr<std::vector<Probed>> ProbeEach(const Testbed& testbed,
                                              const std::vector<std::optional<Case>>& cases,
                                              const Build& build, const Verdict& like) {
  std::vector<Probed> results(cases.size());
  const size_t together = like.built ? kCasesInModule : kCrashingCasesInModule;
  for (size_t next = 0; next < cases.size();) {
    std::vector<Trial> trials;
    std::vector<size_t> numbers;
    for (; next < cases.size() && trials.size() < together; ++next) {
      const std::optional<Case>& given = cases[next];
      if (!given) continue;
      Case test = *given;
      test.build = build;
      if (!Verify(test).ok()) continue;
      absl::StatusOr<std::vector<Buffers>> expected = ExpectedResults(test);
      if (!expected.ok()) continue;
      trials.push_back({std::move(test), *std::move(expected)});
      numbers.push_back(next);
    }
    ASSIGN_OR_RETURN(const std::vector<Screened> screened,
                     Screen(ForVariants(testbed, like), trials, build));
    for (size_t i = 0; i < numbers.size(); ++i) results[numbers[i]] = ProbedOf(screened[i], like);
  }
  return results;
}

std::string FaultSiteOf(const Testbed& testbed, const Failure& failure) {
  if (failure.verdict.kind != Verdict::kCrash) return "";
  const absl::StatusOr<Subject> subject = MakeSubject(failure.test);
  const Build& build = failure.test.build;
  return subject.ok() ? testbed.compiler->FaultSite(subject->Source(build), build) : "";
}

absl::StatusOr<Levels> FailingLevels(const Testbed& testbed, const Failure& failure) {
  if (IsCostlyToRepeat(failure.verdict)) return Levels{};
  const Build& own = failure.test.build;
  ASSIGN_OR_RETURN(const Subject subject, MakeSubject(failure.test));
  const bool front_end = failure.verdict.stage == Stage::kFrontEnd;
  std::string source = subject.Source(own);
  const bool as_ptx = !front_end && !RouteOf(own).MayWaitForEver(source);
  if (own.has_front_end() && as_ptx) {
    ASSIGN_OR_RETURN(Compiled compiled, testbed.compiler->CompileSource(source, own));
    if (!compiled.ok()) return Levels{};
    source = std::move(compiled.output);
  }
  Levels failing;
  for (const Level level : front_end
                               ? std::vector{Level::kDebug, Level::kO3}
                               : std::vector{Level::kO0, Level::kO1, Level::kO2, Level::kO3}) {
    Build build = own.At(level, as_ptx ? kPtxLanguage : *own.language);
    build.max_registers = own.max_registers;
    if (own.Allows(BuildOption::kFmad)) build.Set(BuildOption::kFmad);
    ASSIGN_OR_RETURN(const Observation seen, testbed.Observe(source, build, subject.launches));
    const Probed probed = ProbedOf(seen, subject, failure.verdict);
    if (probed == Probed::kUnknown) return Levels{};
    if (probed == Probed::kFails) failing.insert(level);
  }
  return failing;
}

}  // namespace warpsmith
