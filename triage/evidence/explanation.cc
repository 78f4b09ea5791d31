#include "triage/evidence/explanation.h"

#include <algorithm>

#include "ptx/respell.h"
#include "routes/cuda/values.h"
#include "runtime/cubin/disassembler.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/pattern/neutralise.h"

namespace warpsmith::triage {
namespace {

std::string TitleOf(const Failure& reduced, const Study& study, const std::string& symptom) {
  const oracles::Verdict& verdict = reduced.verdict;
  const ir::Build& build = reduced.test.build;
  const Pattern& pattern = study.diagnosis.pattern;
  const bool front_end = verdict.stage == oracles::Stage::kFrontEnd;
  std::string where = front_end ? "front end" : "ptxas";
  if (!verdict.is_bug() || verdict.kind == oracles::Verdict::kFlaky) where = verdict.name();
  using enum ir::Level;
  if (study.levels == Levels{kO0}) {
    where += " -O0 only";
  } else if (study.levels == Levels{kO0, kO1, kO2, kO3}) {
    where += ", any level";
  } else if (study.levels != Levels{kDebug, kO3}) {
    Append(where, " ", Name(study.levels.empty() ? build.level : *study.levels.begin()));
  }
  std::string what = pattern.workaround == Workaround::kBranch &&
                             study.diagnosis.workarounds.size() == 1 &&
                             pattern.nodes[0].label == pattern.nodes.back().label
                         ? "goes wrong under its guard"
                         : symptom;
  if (verdict.kind == oracles::Verdict::kCrash) what = "crashes it";
  if (verdict.kind == oracles::Verdict::kHang) what = "hangs it";
  if (verdict.kind == oracles::Verdict::kReject || (!verdict.built && !verdict.is_bug()))
    what = "is refused";
  if (verdict.kind == oracles::Verdict::kInvalidPtx) what = "becomes invalid PTX";
  if (verdict.built && verdict.actual.empty())
    what = verdict.kind == oracles::Verdict::kFlaky ? "fails now and then" : "faults";
  if (verdict.outcome == runtime::RunResult::kTimeout && verdict.kind != oracles::Verdict::kFlaky)
    what = "never ends";
  if (!verdict.cause.empty()) what = HazardText(verdict);
  return Cat(where, ": ", pattern.nodes.empty() ? "any kernel" : Describe(pattern),
             reduced.test.neighbours.empty()
                 ? ""
                 : Cat(", in a module of ", reduced.test.neighbours.size() + 1, " kernels,"),
             " ", what);
}

absl::StatusOr<std::string> SassOf(const oracles::Testbed& testbed, const std::string& source,
                                   const ir::Build& build, const Path& nvdisasm) {
  ASSIGN_OR_RETURN(const oracles::Observation seen,
                   oracles::Compile(*testbed.compiler, source, build));
  if (seen.failed_stage != oracles::Stage::kNone) return "";
  return runtime::Disassemble(nvdisasm, seen.compiled.output).value_or("");
}

}  // namespace

std::string HazardText(const oracles::Verdict& verdict) {
  if (verdict.hazard() == oracles::Hazard::kNone) return "";
  if (verdict.hazard() == oracles::Hazard::kOrder) return "depends on the order of lanes or warps";
  return Contains(verdict.cause, "memory") ? "reads a register or memory that nothing wrote"
                                           : "reads a register that nothing wrote";
}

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
  Explanation explanation{.title = TitleOf(reduced, study, values.symptom),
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
  for (const std::string& variant : study.passing)
    explanation.workarounds.push_back("use " + variant);
  ASSIGN_OR_RETURN(explanation.good,
                   FindGoodBuild(testbed, subject, test.build, reduced.verdict, workaround));
  ASSIGN_OR_RETURN(explanation.targets, TryTargets(config, reduced));
  RETURN_IF_ERROR(
      ExplainMachineCode(testbed, subject, test.build, reduced.verdict, nvdisasm, explanation));
  return explanation;
}

absl::StatusOr<std::optional<ir::Case>> ReachFromCpp(const Configuration& config,
                                                     const Failure& reduced) {
  constexpr int kSpellings = 4;
  ir::Build build = reduced.test.build;
  build.language = &ir::kCudaLanguage;
  if (routes::RouteOf(reduced.test.build).traits.has_packages || !reduced.verdict.is_bug() ||
      !routes::Supports(config.toolchain, build).ok())
    return std::nullopt;
  std::vector<std::optional<ir::Case>> spelled;
  for (int shift = 0; shift < kSpellings; ++shift) {
    ir::Case test = reduced.test;
    test.build = build;
    ir::ForEachStatement(test.program.body, [&](ir::Statement& statement) {
      if (statement.op() == nullptr) return;
      statement.style += shift;
      for (int tries = 0;
           tries < kSpellings && !routes::IsPlainCuda(*statement.op(), statement.style); ++tries)
        ++statement.style;
    });
    if (routes::EmitModule(std::array{&test.program}, build).find("asm") == std::string::npos)
      spelled.emplace_back(std::move(test));
  }
  ASSIGN_OR_RETURN(const std::vector<Probed> results,
                   ProbeEach(config.testbed, spelled, build, reduced.verdict));
  for (size_t i = 0; i < spelled.size(); ++i) {
    const std::optional<ir::Case>& test = spelled[i];
    if (results[i] != Probed::kFails || !test) continue;
    ASSIGN_OR_RETURN(const oracles::Verdict verdict, ExamineCase(config.testbed, *test));
    if (MayShareACause(oracles::VerdictClass::Of(verdict),
                       oracles::VerdictClass::Of(reduced.verdict)))
      return test;
  }
  return std::nullopt;
}

}  // namespace warpsmith::triage
