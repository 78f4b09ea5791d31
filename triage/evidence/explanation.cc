#include "triage/evidence/explanation.h"

#include <algorithm>

#include "ptx/rewrite/respell.h"
#include "runtime/cubin/disassembler.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/evidence/right_forms.h"
#include "triage/evidence/title.h"
#include "triage/pattern/neutralise.h"

namespace warpsmith::triage {
namespace {

absl::StatusOr<std::string> SassOf(const oracles::Testbed& testbed, const std::string& source,
                                   const ir::Build& build, const Path& nvdisasm) {
  ASSIGN_OR_RETURN(const oracles::Observation seen,
                   oracles::Compile(*testbed.compiler, source, build));
  if (seen.failed_stage != oracles::Stage::kNone) return "";
  return runtime::Disassemble(nvdisasm, seen.compiled.output).value_or("");
}

}  // namespace

absl::StatusOr<std::optional<routes::GoodBuild>> FindGoodBuild(
    const oracles::Testbed& testbed, const oracles::Subject& subject, const ir::Build& bad,
    const oracles::Verdict& verdict, const routes::GoodBuild& workaround) {
  const bool front_end = verdict.stage == oracles::Stage::kFrontEnd;
  std::vector<routes::GoodBuild> candidates;
  const auto respell = [&](const ptx::Respelling& how) {
    const absl::StatusOr<std::string> ptx = Respell(verdict.ptx, how);
    if (!front_end && !routes::RouteOf(bad).MayWaitForEver(subject.Source(bad)) && ptx.ok() &&
        *ptx != verdict.ptx)
      candidates.push_back({bad.At(ir::Level::kO0, ir::kPtxLanguage), *ptx, std::string(how.name)});
  };
  // Without this one every level may have a race, and pass only by luck.
  respell(*std::ranges::find(ptx::kRespellings, ptx::Respelling::kSwapInLoop,
                             &ptx::Respelling::changes));
  for (const ir::Level level :
       {ir::Level::kO0, ir::Level::kO3, ir::Level::kO1, ir::Level::kDebug}) {
    const ir::Build other = bad.At(level);
    const bool changes_front_end =
        (level == ir::Level::kDebug) != (bad.level == ir::Level::kDebug) ||
        bad.level > ir::Level::kDebug;
    if (other != bad && (level != ir::Level::kDebug || bad.has_front_end()) &&
        (changes_front_end || !front_end))
      candidates.push_back({other});
  }
  if (const ir::Build relinked = bad.At(ir::Level::kDebug).Relinked();
      std::ranges::count(verdict.agrees, ToString(relinked)) > 0 || bad.Has(ir::BuildOption::kLto))
    candidates.push_back({relinked});
  if (!workaround.source.empty()) candidates.push_back(workaround);
  if (subject.rewrite)
    candidates.push_back({bad, subject.rewrite->source, subject.rewrite->change});
  if (!front_end && verdict.built && !subject.launches.empty()) {
    const absl::StatusOr<std::string> alone =
        ptx::KernelAlone(verdict.ptx, subject.launches[0].kernel);
    if (alone.ok() && *alone != verdict.ptx)
      candidates.push_back({bad.PtxasPart(), *alone, "the module's other kernels left out"});
  }
  for (const ptx::Respelling& how : ptx::kRespellings) respell(how);
  for (routes::GoodBuild& good : candidates) {
    ASSIGN_OR_RETURN(const oracles::Observation seen,
                     testbed.Observe(good.source.empty() ? subject.Source(bad) : good.source,
                                     good.build, subject.launches));
    if (ProbedOf(seen, subject, verdict) == Probed::kPasses) return std::move(good);
  }
  return std::nullopt;
}

absl::Status ExplainMachineCode(const oracles::Testbed& testbed, const oracles::Subject& subject,
                                const ir::Build& bad, const oracles::Verdict& verdict,
                                const Path& nvdisasm, Explanation& explanation) {
  if (nvdisasm.empty()) return absl::OkStatus();
  const std::string& source = subject.Source(bad);
  std::optional<ir::Build> good_of_same_ptx;
  if (const std::optional<routes::GoodBuild>& good = explanation.good) {
    ASSIGN_OR_RETURN(
        explanation.good_sass,
        SassOf(testbed, good->source.empty() ? source : good->source, good->build, nvdisasm));
    if (good->source.empty() && good->build.level <= ir::Level::kO3)
      good_of_same_ptx = good->build.PtxasPart();
  }
  if (!verdict.built) return absl::OkStatus();
  ASSIGN_OR_RETURN(explanation.bad_sass, SassOf(testbed, source, bad, nvdisasm));
  if (!oracles::VerdictClass::Of(verdict).needs_machine_code() || subject.launches.empty())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(
      explanation.first_wrong,
      oracles::FindFirstWrong({*testbed.compiler, verdict.ptx, bad.PtxasPart(),
                               subject.launches[verdict.launch], subject.expected[verdict.launch]},
                              nvdisasm, good_of_same_ptx));
  return absl::OkStatus();
}

absl::StatusOr<Explanation> Explain(const Configuration& config, const Failure& reduced,
                                    const Study& study, const Path& nvdisasm) {
  const oracles::Testbed& testbed = config.testbed;
  const ir::Case& test = reduced.test;
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(test));
  WrongValues values = DecodeWrongValues(subject, test.program, reduced.verdict);
  Explanation explanation{.title = {},
                          .pattern = Describe(study.diagnosis.pattern),
                          .levels = ToString(study.levels),
                          .versions = study.versions,
                          .values = std::move(values.first)};
  const Flow flow = FlowOf(test.program);
  routes::GoodBuild workaround{test.build};
  for (const Site& site : study.diagnosis.workarounds) {
    explanation.workarounds.push_back(Describe(flow, site));
    const std::optional<ir::Case> edited = Neutralised(test, {site});
    if (!workaround.source.empty() || !edited) continue;
    workaround.source = routes::EmitModule(std::array{&edited->program}, test.build);
    workaround.change = explanation.workarounds.back();
  }
  ASSIGN_OR_RETURN(explanation.right_forms, FindRightForms(testbed, reduced, study.diagnosis));
  ASSIGN_OR_RETURN(explanation.good,
                   FindGoodBuild(testbed, subject, test.build, reduced.verdict, workaround));
  ASSIGN_OR_RETURN(explanation.targets, TryTargets(config, reduced));
  RETURN_IF_ERROR(
      ExplainMachineCode(testbed, subject, test.build, reduced.verdict, nvdisasm, explanation));
  explanation.title = TitleOf(reduced, study, values.symptom, explanation.first_wrong);
  return explanation;
}

absl::StatusOr<Explanation> Explain(const Configuration& config, const FailingSubject& reduced,
                                    const Study& study, const Path& nvdisasm) {
  const auto& [subject, build, verdict] = reduced;
  const Dissection& dissection = study.dissection;
  Explanation explanation{.title = {},
                          .pattern = Describe(dissection.signature),
                          .levels = ToString(study.levels),
                          .versions = study.versions,
                          .workarounds = dissection.workarounds};
  routes::GoodBuild workaround{build};
  if (!dissection.workarounds.empty())
    workaround = {build.PtxasPart(), dissection.worked_around, dissection.workarounds[0]};
  ASSIGN_OR_RETURN(explanation.good,
                   FindGoodBuild(config.testbed, subject, build, verdict, workaround));
  ASSIGN_OR_RETURN(explanation.targets, TryTargets(config, reduced));
  RETURN_IF_ERROR(
      ExplainMachineCode(config.testbed, subject, build, verdict, nvdisasm, explanation));
  explanation.title = TitleOf(reduced, study, explanation.first_wrong);
  return explanation;
}

}  // namespace warpsmith::triage
