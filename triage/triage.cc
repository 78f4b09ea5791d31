#include "triage/triage.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "ir/program/verify.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/attribute.h"

namespace warpsmith::triage {
namespace {

constexpr absl::Duration kLongestReduction = absl::Seconds(120);
constexpr const char* kUnrepeatable = "flaky: failed once, and never again";

// Code that reads a stale register or constant repeats itself when run twice in a row, but not
// once other kernels have run between.
bool PassedInStudy(const Configuration& config, const Study& study) {
  return std::ranges::any_of(study.versions, [&](const VersionResult& result) {
    return result.failures < result.runs &&
           (result.failures > 0 || result.toolchain == config.toolchain.name());
  });
}

class FreshExecutor : public runtime::ExecutorWrapper {
 public:
  using runtime::ExecutorWrapper::ExecutorWrapper;
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    return runtime::ExecutorWrapper::Run({job.ptx, job.cubin, job.launches, true});
  }
};

// What is stale may also be the same in every run of a campaign, and yet another in a reproducer.
absl::StatusOr<bool> PassesAfresh(Configuration config, const Failure& failure) {
  const ir::Build& build = failure.test.build;
  if (!config.testbed.Reaches(runtime::Executor::kHardware, build) ||
      failure.verdict.stage == oracles::Stage::kFrontEnd)
    return false;
  FreshExecutor fresh(*config.testbed.ExecutorFor(build));
  config.testbed.executors = {&fresh};
  ASSIGN_OR_RETURN(const std::vector<VersionResult> tried, TryVersions({&config, 1}, failure, 1));
  return tried[0].failures < tried[0].runs;
}

}  // namespace

Triage::Triage(Options options, Store& store)
    : options_(std::move(options)),
      emulated_configs_(options_.configs),
      queue_(store.queue()),
      bugs_(store) {
  for (Configuration& config : emulated_configs_) config.testbed.executors.clear();
}

absl::Status Triage::Load() {
  for (const Cause& known : options_.known) known_.push_back(std::make_shared<const Cause>(known));
  return bugs_.Load(options_.known);
}

Causes Triage::Avoided() const {
  if (options_.avoidance == kAvoidFrequent) return bugs_.KnownOrFrequent();
  return options_.avoidance == kAvoidKnown ? known_ : Causes{};
}

absl::StatusOr<Triage::Configurations> Triage::ConfigurationsFor(
    const QueuedFailure& queued) const {
  const auto named =
      std::ranges::find(options_.configs, queued.toolchain,
                        [](const Configuration& config) { return config.toolchain.name(); });
  const size_t own = named == options_.configs.end() ? 0 : named - options_.configs.begin();
  const oracles::Verdict verdict = queued.verdict.verdict();
  // PTX that faults does so in the emulator too, where that keeps no other job waiting.
  if (verdict.built && verdict.stage == oracles::Stage::kFrontEnd &&
      options_.configs[own].testbed.Reaches(runtime::Executor::kHardware, queued.test.build)) {
    ASSIGN_OR_RETURN(const oracles::Verdict emulated,
                     ExamineCase(emulated_configs_[own].testbed, queued.test));
    if (oracles::VerdictClass::Of(emulated) == queued.verdict && emulated.actual.empty())
      return Configurations{emulated_configs_[own], emulated_configs_};
  }
  return Configurations{options_.configs[own], options_.configs};
}

absl::StatusOr<bool> Triage::Step(const QueueFilter& filter,
                                  const std::function<void(const Finding&)>& notify) {
  ASSIGN_OR_RETURN(std::optional<QueuedFailure> taken, queue_.Take(filter));
  if (!taken) return false;
  const absl::Status status = Advance(*taken, notify);
  if (status.ok()) return true;
  queue_.GiveUp(taken->id);
  return status;
}

absl::Status Triage::Advance(QueuedFailure& queued,
                             const std::function<void(const Finding&)>& notify) {
  ASSIGN_OR_RETURN(const Configurations configs, ConfigurationsFor(queued));
  std::optional<ir::Case> cleared;
  if (queued.audit_of.empty()) {
    ASSIGN_OR_RETURN(Attribution found,
                     Attribute(configs.own.testbed, configs.all,
                               {queued.test, queued.verdict.verdict()}, bugs_.All()));
    const bool audits = Random(queued.id).Below(10'000) < options_.audit_share * 10'000;
    if (!found.cause.empty()) return bugs_.RecordAttributed(queued, found.cause, audits);
    cleared = std::move(found.cleared);
    const bool familiar =
        HasPattern(queued.test.program, CausesOf(queued.verdict, bugs_.All()), false);
    if (!queued.tried || (familiar && !queued.familiar)) {
      queued.familiar = familiar;
      return queue_.PutBack(queued);
    }
  }
  const auto count_fault_time = [&](absl::Duration time) {
    if (queued.verdict.kind == oracles::Verdict::kRuntimeFault)
      milliseconds_on_faults_ += absl::ToInt64Milliseconds(time);
  };
  count_fault_time(kLongestReduction);
  const absl::StatusOr<Reduced> reduced = ReduceFailure(configs.own, queued, std::move(cleared));
  count_fault_time((reduced.ok() ? reduced->time : absl::ZeroDuration()) - kLongestReduction);
  RETURN_IF_ERROR(reduced.status());
  ASSIGN_OR_RETURN(const std::optional<Finding> fresh, File(configs, queued, *reduced));
  if (fresh) notify(*fresh);
  return absl::OkStatus();
}

absl::StatusOr<Triage::Reduced> Triage::ReduceFailure(const Configuration& config,
                                                      const QueuedFailure& queued,
                                                      std::optional<ir::Case> cleared) {
  const absl::Time start = absl::Now();
  const oracles::Testbed& testbed = config.testbed;
  // What fails with no known pattern in it must not slip into one on its way down.
  const Causes causes = CausesOf(queued.verdict, bugs_.All());
  ProgramTest forbidden = [&](const ir::Program& program) {
    return HasPattern(program, causes, true);
  };
  Failure failure{std::move(cleared).value_or(queued.test), {}};
  ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  if (!failure.verdict.is_failure()) {
    failure.test = queued.test;
    ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  }
  if (!failure.verdict.is_failure()) {
    failure.verdict = {
        .kind = oracles::Verdict::kFlaky,
        .detail = Cat("first seen as ", queued.verdict.name(), ", and then it passed")};
    return Reduced{std::move(failure), {}, false, absl::Now() - start};
  }
  if (forbidden(failure.test.program)) forbidden = nullptr;
  Reduced reduced;
  ASSIGN_OR_RETURN(reduced.failure, Reduce(testbed, failure, start + kLongestReduction, forbidden));

  // Says whether it fails alike in that build, and then reduces it further there.
  const auto move_to = [&](const ir::Build& build) -> absl::StatusOr<bool> {
    Failure moved{reduced.failure.test, {}};
    moved.test.build = build;
    if (moved.test == reduced.failure.test || !routes::Supports(config.toolchain, build).ok() ||
        !Verify(moved.test).ok())
      return false;
    ASSIGN_OR_RETURN(moved.verdict, ExamineCase(testbed, moved.test));
    if (oracles::VerdictClass::Of(moved.verdict) !=
        oracles::VerdictClass::Of(reduced.failure.verdict))
      return false;
    ASSIGN_OR_RETURN(reduced.failure, Reduce(testbed, moved, start + kLongestReduction, forbidden));
    return true;
  };
  ir::Build at_home = reduced.failure.test.build;
  at_home.arch = options_.home;
  RETURN_IF_ERROR(move_to(at_home).status());
  // A bug of ptxas is the same by either route, and plainer as PTX.
  if (const ir::Case in_cuda = reduced.failure.test;
      in_cuda.build.language == &ir::kCudaLanguage &&
      reduced.failure.verdict.stage != oracles::Stage::kFrontEnd) {
    ASSIGN_OR_RETURN(const bool moved, move_to(in_cuda.build.PtxasPart()));
    if (moved) reduced.in_cuda = in_cuda;
  }
  reduced.was_held_back = forbidden != nullptr;
  reduced.time = absl::Now() - start;
  return reduced;
}

absl::StatusOr<std::optional<Cause>> Triage::SlipsInto(const Configurations& configs,
                                                       const Failure& reduced, const Study& study) {
  ASSIGN_OR_RETURN(const Failure slipped,
                   Reduce(configs.own.testbed, reduced, absl::Now() + kLongestReduction));
  if (slipped.test == reduced.test) return std::nullopt;
  ASSIGN_OR_RETURN(const Study other,
                   StudyFailure(configs.own.testbed, configs.all, slipped, bugs_.All()));
  const Flow flow = FlowOf(reduced.test.program);
  const Flow other_flow = FlowOf(slipped.test.program);
  for (const Site& a : study.diagnosis.workarounds) {
    for (const Site& b : other.diagnosis.workarounds) {
      if (a.workaround == b.workaround &&
          FamilyOf(flow[a.statement].label) == FamilyOf(other_flow[b.statement].label) &&
          EvidenceAgrees(study.cause, other.cause))
        return other.cause;
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<Finding>> Triage::File(const Configurations& configs,
                                                    const QueuedFailure& queued,
                                                    const Reduced& reduced) {
  const Configuration& config = configs.own;
  Failure failure = reduced.failure;
  // Failures that cannot be repeated say nothing of their causes, so they share one entry.
  Study study{.cause = {.title = kUnrepeatable,
                        .verdict = {oracles::Verdict::kFlaky},
                        .message = kUnrepeatable}};
  if (reduced.is_reproducible) {
    ASSIGN_OR_RETURN(study, StudyFailure(config.testbed, configs.all, failure, bugs_.All()));
  }
  if (failure.verdict.built && failure.verdict.is_bug() && reduced.is_reproducible) {
    bool is_flaky = PassedInStudy(config, study);
    if (!is_flaky && bugs_.WantsOf(study.cause, failure).example) {
      ASSIGN_OR_RETURN(is_flaky, PassesAfresh(config, failure));
    }
    if (is_flaky) {
      failure.verdict.kind = oracles::Verdict::kFlaky;
      failure.verdict.stage = oracles::Stage::kNone;
      study.cause.verdict = {oracles::Verdict::kFlaky};
    }
  }
  // Explaining takes long, so what it is needed for is guessed first, and settled after.
  Cause likeness = study.cause;
  if (reduced.was_held_back && bugs_.WantsOf(likeness, failure).entry) {
    ASSIGN_OR_RETURN(const std::optional<Cause> slipped, SlipsInto(configs, failure, study));
    if (slipped && !bugs_.WantsOf(*slipped, failure).entry) likeness = *slipped;
  }
  const BugTracker::Wants wants = bugs_.WantsOf(likeness, failure);
  Filing filing{failure.test, study.cause, absl::ToInt64Milliseconds(reduced.time)};
  if (wants.example) {
    const std::optional<runtime::DeviceInfo> gpu =
        config.testbed.Reaches(runtime::Executor::kHardware, failure.test.build) ? options_.gpu
                                                                                 : std::nullopt;
    FindingDetails details{
        Summarize(failure), failure, queued.test, {config.toolchain, gpu}, {kUnrepeatable}};
    if (reduced.is_reproducible) {
      ASSIGN_OR_RETURN(details.explanation,
                       Explain(config.testbed, failure, study, options_.nvdisasm));
    }
    const Bisection versions = Bisect(study.versions);
    details.finding.title = details.explanation.title;
    details.finding.toolchain = config.toolchain.name();
    details.finding.first_bad = versions.first_bad;
    details.finding.first_fixed = versions.first_fixed;
    filing.example = std::move(details);
  }
  if (wants.cpp_case && reduced.is_reproducible) {
    ASSIGN_OR_RETURN(filing.from_cpp, ReachFromCpp(config, {reduced.in_cuda.value_or(failure.test),
                                                            failure.verdict}));
  }
  return bugs_.RecordReduced(queued, likeness, std::move(filing));
}

}  // namespace warpsmith::triage
