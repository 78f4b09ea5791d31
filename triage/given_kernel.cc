#include "triage/given_kernel.h"

#include <regex>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "ir/launch/launch_text.h"
#include "oracles/judge/reference.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/reduce/ptx_case.h"

namespace warpsmith::triage {
namespace {

constexpr absl::Duration kLongestPtxReduction = absl::Minutes(2);

FailingSubject WithFailingLaunch(FailingSubject failure) {
  oracles::Subject& subject = failure.subject;
  if (subject.launches.empty()) return failure;
  const size_t launch = std::exchange(failure.verdict.launch, 0);
  subject.launches = {subject.launches[launch]};
  subject.expected = {subject.expected[launch]};
  subject.maybe_undefined.clear();
  return failure;
}

// Nothing if the PTX that its front end made does not fail by itself.
absl::StatusOr<std::optional<FailingSubject>> AsPtx(const oracles::Testbed& testbed,
                                                    const FailingSubject& failure) {
  if (!failure.build.has_front_end()) return failure;
  if (failure.verdict.stage == oracles::Stage::kFrontEnd) return std::nullopt;
  FailingSubject as_ptx{{.ptx = failure.verdict.ptx, .launches = failure.subject.launches},
                        failure.build.PtxasPart()};
  oracles::Subject& subject = as_ptx.subject;
  if (!subject.launches.empty()) {
    const absl::Status status = SetReference(testbed, as_ptx.build, subject.ptx, subject);
    if (absl::IsAborted(status) || absl::IsCancelled(status)) return status;
    if (!status.ok()) return std::nullopt;
  }
  ASSIGN_OR_RETURN(as_ptx.verdict, Examine(testbed, subject, as_ptx.build));
  return as_ptx.verdict.is_bug() ? std::optional(std::move(as_ptx)) : std::nullopt;
}

// The build that people ship, if it fails alike. The options of a file's first failure are chance.
absl::Status ToPlainBuild(const oracles::Testbed& testbed, FailingSubject& failure) {
  ir::Build plain = failure.build.At(ir::Level::kO3);
  if (failure.build.Allows(ir::BuildOption::kFmad)) plain.Set(ir::BuildOption::kFmad);
  if (plain == failure.build || IsCostlyToRepeat(failure.verdict)) return absl::OkStatus();
  ASSIGN_OR_RETURN(oracles::Verdict verdict, Examine(testbed, failure.subject, plain));
  if (verdict.name() != failure.verdict.name()) return absl::OkStatus();
  failure.build = plain;
  failure.verdict = std::move(verdict);
  return absl::OkStatus();
}

// The first release that mends it. Each smaller case must be right there too, or is another bug.
absl::StatusOr<std::optional<oracles::Testbed>> FirstFixed(std::span<const Configuration> all,
                                                           const FailingSubject& failure) {
  if (IsCostlyToRepeat(failure.verdict)) return std::nullopt;
  ASSIGN_OR_RETURN(const std::vector<VersionResult> versions, TryVersions(all, failure, 1));
  const auto fixed = std::ranges::find(all, Bisect(versions).first_fixed,
                                       [](const auto& one) { return one.toolchain.name(); });
  return fixed == all.end() ? std::nullopt : std::optional(fixed->testbed);
}

// As it is, if no smaller one could be shown to be safe to launch.
absl::StatusOr<FailingSubject> Reduced(const GivenKernel& given, FailingSubject failure,
                                       const oracles::Testbed& testbed,
                                       std::span<const Configuration> all) {
  RETURN_IF_ERROR(ToPlainBuild(testbed, failure));
  absl::StatusOr<FailingCase> start = FailingPtx(failure.subject, failure.verdict,
                                                 {failure.build, given.kernel, given.keeps_launch});
  if (!start.ok()) return failure;
  ASSIGN_OR_RETURN(const std::optional<oracles::Testbed> fixed, FirstFixed(all, failure));
  ASSIGN_OR_RETURN(FailingCase small,
                   Reduce(testbed, *std::move(start),
                          {.deadline = absl::Now() + kLongestPtxReduction, .right_in = fixed}));
  ASSIGN_OR_RETURN(oracles::Subject subject, small.test->ToSubject(testbed));
  return FailingSubject{std::move(subject), failure.build, std::move(small.verdict)};
}

std::string FileTextOf(const FailingSubject& failure) {
  const std::vector<ir::Launch>& launches = failure.subject.launches;
  return Cat(launches.empty() ? "" : ir::LaunchComment(launches[0]),
             failure.subject.Source(failure.build));
}

}  // namespace

absl::StatusOr<Filing> ReduceAndStudy(const GivenKernel& given, const Configuration& own,
                                      std::span<const Configuration> all, const BugTracker& bugs,
                                      const Instruments& instruments) {
  const absl::Time start = absl::Now();
  const FailingSubject original = WithFailingLaunch(given.failure);
  ASSIGN_OR_RETURN(const std::optional<FailingSubject> as_ptx, AsPtx(own.testbed, original));
  FailingSubject reduced = original;
  if (as_ptx) {
    ASSIGN_OR_RETURN(reduced, Reduced(given, *as_ptx, own.testbed, all));
  }
  const absl::Duration time = absl::Now() - start;
  ASSIGN_OR_RETURN(const Study study,
                   StudyFailure(own.testbed, all, reduced, instruments.nvdisasm));
  const std::string text = FileTextOf(reduced);
  const Failure failure{{.build = reduced.build}, reduced.verdict, own.toolchain.name()};
  Filing filing{.id = IdOf(Cat(own.toolchain.name(), "\n", ToString(reduced.build), "\n", text)),
                .cause = study.cause,
                .milliseconds = absl::ToInt64Milliseconds(time)};
  const std::string& source = original.subject.source;
  if (!source.empty() && !std::regex_search(source, std::regex(R"(\b(__)?asm(__)?\b)")))
    filing.cpp_source = FileTextOf(original);
  FindingDetails details{Summarize(failure), failure, {}, {own.toolchain, instruments.gpu}};
  // Its statements end in semicolons, in either language.
  details.finding.operations = static_cast<int>(std::ranges::count(text, ';'));
  details.finding.form = ToString(study.cause.signature);
  if (!bugs.WantsOf(study.cause, details.finding).example) return filing;
  ASSIGN_OR_RETURN(details.explanation, Explain(own, reduced, study, instruments.nvdisasm));
  details.SumUp();
  details.kernel = {text, FileTextOf(original), std::string(original.build.language->extension),
                    reduced.subject};
  filing.example = std::move(details);
  return filing;
}

}  // namespace warpsmith::triage
