#include "triage/evidence/probe.h"

#include "ir/program/verify.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "support/status_macros.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kCasesInModule = 128;
// A module that breaks the compiler is split until each culprit stands alone.
constexpr size_t kCrashingCasesInModule = 8;

Probed ProbedOf(const oracles::Screened& screened, const oracles::Verdict& like) {
  const oracles::Symptom symptom = screened.symptom;
  if (symptom == oracles::Symptom::kNone) return Probed::kPasses;
  if (symptom == oracles::Symptom::kNotJudged ||
      (!like.detail.empty() && screened.message != like.message()))
    return Probed::kUnknown;
  if (!like.detail.empty() && like.shown_by == runtime::Executor::kMachineCode &&
      screened.hazard != like.hazard())
    return Probed::kUnknown;
  return (symptom == oracles::Symptom::kCompileFailure) == like.built ? Probed::kUnknown
                                                                      : Probed::kFails;
}

}  // namespace

Probed ProbedOf(const oracles::Observation& seen, const oracles::Subject& subject,
                const oracles::Verdict& like) {
  const oracles::Symptom symptom = SymptomOf(seen, subject);
  if (IsFailure(symptom)) return Probed::kFails;
  return symptom == oracles::Symptom::kNone || (seen.compiled.ok() && !like.built)
             ? Probed::kPasses
             : Probed::kUnknown;
}

absl::StatusOr<std::vector<Probed>> ProbeEach(const oracles::Testbed& testbed,
                                              const std::vector<std::optional<ir::Case>>& cases,
                                              const ir::Build& build,
                                              const oracles::Verdict& like) {
  std::vector<Probed> results(cases.size());
  const size_t together = like.built ? kCasesInModule : kCrashingCasesInModule;
  for (size_t next = 0; next < cases.size();) {
    std::vector<oracles::Trial> trials;
    std::vector<size_t> numbers;
    for (; next < cases.size() && trials.size() < together; ++next) {
      const std::optional<ir::Case>& given = cases[next];
      if (!given) continue;
      ir::Case test = *given;
      test.build = build;
      if (!Verify(test).ok()) continue;
      absl::StatusOr<std::vector<oracles::Buffers>> expected = oracles::ExpectedResults(test);
      if (!expected.ok()) continue;
      trials.push_back({std::move(test), *std::move(expected)});
      numbers.push_back(next);
    }
    ASSIGN_OR_RETURN(const std::vector<oracles::Screened> screened,
                     Screen(ForVariants(testbed, like), trials, build));
    for (size_t i = 0; i < numbers.size(); ++i) results[numbers[i]] = ProbedOf(screened[i], like);
  }
  return results;
}

std::string FaultSiteOf(const oracles::Testbed& testbed, const FailingSubject& failure) {
  if (failure.verdict.kind != oracles::Verdict::kCrash) return "";
  return testbed.compiler->FaultSite(failure.subject.Source(failure.build), failure.build);
}

absl::StatusOr<Levels> FailingLevels(const oracles::Testbed& testbed,
                                     const FailingSubject& failure) {
  if (IsCostlyToRepeat(failure.verdict)) return Levels{};
  const ir::Build& own = failure.build;
  const oracles::Subject& subject = failure.subject;
  const bool front_end = failure.verdict.stage == oracles::Stage::kFrontEnd;
  std::string source = subject.Source(own);
  const bool as_ptx = !front_end && !routes::RouteOf(own).MayWaitForEver(source);
  if (own.has_front_end() && as_ptx) {
    ASSIGN_OR_RETURN(runtime::Compiled compiled, testbed.compiler->CompileSource(source, own));
    if (!compiled.ok()) return Levels{};
    source = std::move(compiled.output);
  }
  Levels failing;
  for (const ir::Level level :
       front_end ? std::vector{ir::Level::kDebug, ir::Level::kO3}
                 : std::vector{ir::Level::kO0, ir::Level::kO1, ir::Level::kO2, ir::Level::kO3}) {
    ir::Build build = own.At(level, as_ptx ? ir::kPtxLanguage : *own.language);
    build.max_registers = own.max_registers;
    if (own.Allows(ir::BuildOption::kFmad)) build.Set(ir::BuildOption::kFmad);
    ASSIGN_OR_RETURN(const oracles::Observation seen,
                     testbed.Observe(source, build, subject.launches));
    const Probed probed = ProbedOf(seen, subject, failure.verdict);
    if (probed == Probed::kUnknown) return Levels{};
    if (probed == Probed::kFails) failing.insert(level);
  }
  return failing;
}

}  // namespace warpsmith::triage
