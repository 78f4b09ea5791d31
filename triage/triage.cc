#include "triage/triage.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/attribute.h"
#include "triage/lift/lift.h"
#include "triage/reduce/passes.h"

namespace warpsmith::triage {
namespace {

constexpr absl::Duration kLongestReduction = absl::Seconds(120);
constexpr absl::Duration kLongestForAHang = absl::Seconds(40);
constexpr const char* kUnrepeatable = "flaky: failed once, and never again";

// A dispute over an instruction whose model nothing has confirmed keeps that instruction when it is
// reduced, even if it fails without it.
absl::StatusOr<std::optional<Failure>> BugWithin(const oracles::Testbed& testbed,
                                                 const Failure& reduced) {
  if (reduced.verdict.is_bug() || reduced.verdict.agrees.empty()) return std::nullopt;
  for (const LazyCandidate& make : DropStatements(reduced.test)) {
    const std::optional<ir::Case> test = make();
    if (!test || !Verify(*test).ok() || !oracles::ExpectedResults(*test).ok()) continue;
    ASSIGN_OR_RETURN(const oracles::Verdict verdict, ExamineCase(testbed, *test));
    if (verdict.is_bug()) return Failure{*test, verdict, reduced.toolchain};
  }
  return std::nullopt;
}

runtime::Executor::Reach ReachFor(const Configuration& config, const ir::Case& test) {
  const runtime::Executor* executor = config.testbed.ExecutorFor(test.build);
  return executor != nullptr ? executor->reach() : runtime::Executor::kPtx;
}

bool IsOnGpu(const Configuration& config, const ir::Case& test) {
  return ReachFor(config, test) == runtime::Executor::kHardware;
}

bool FaultsGpu(const Configuration& config, const QueuedFailure& queued) {
  return queued.verdict.kind == oracles::Verdict::kRuntimeFault && IsOnGpu(config, queued.test);
}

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
  ASSIGN_OR_RETURN(const FailingSubject subject, SubjectOf(failure));
  ASSIGN_OR_RETURN(const std::vector<VersionResult> tried, TryVersions({&config, 1}, subject, 1));
  return tried[0].failures < tried[0].runs;
}

}  // namespace

Triage::Triage(Options options, Store& store)
    : options_(std::move(options)),
      interpreted_configs_(options_.configs),
      queue_(store.queue()),
      bugs_(store) {
  for (Configuration& config : interpreted_configs_)
    config.testbed = config.testbed.WithoutHardware();
}

absl::Status Triage::Load() {
  for (const Cause& known : options_.known) known_.push_back(std::make_shared<const Cause>(known));
  RETURN_IF_ERROR(bugs_.Load(options_.known, options_.named));
  return bugs_.RequeueOrphans();
}

Causes Triage::Avoided() const {
  if (options_.avoidance == kAvoidFrequent) return bugs_.KnownOrFrequent();
  return options_.avoidance == kAvoidKnown ? known_ : Causes{};
}

Triage::Configurations Triage::GivenFor(const QueuedFailure& queued) const {
  const auto named =
      std::ranges::find(options_.configs, queued.toolchain,
                        [](const Configuration& config) { return config.toolchain.name(); });
  return {named == options_.configs.end() ? options_.configs[0] : *named, options_.configs};
}

Triage::Configurations Triage::InterpretedFor(const QueuedFailure& queued) const {
  return {interpreted_configs_[&GivenFor(queued).own - options_.configs.data()],
          interpreted_configs_};
}

absl::StatusOr<Triage::Configurations> Triage::ConfigurationsFor(
    const QueuedFailure& queued) const {
  const Configurations given = GivenFor(queued);
  const Configurations interpreted = InterpretedFor(queued);
  const oracles::VerdictClass verdict = queued.verdict;
  if (!verdict.verdict().built) return given;
  if (!IsOnGpu(given.own, queued.test)) return interpreted;
  // Most failures are attributed at the first try, which takes too few runs to be worth moving.
  const bool is_plain = verdict.kind == oracles::Verdict::kWrongCode &&
                        verdict.stage == oracles::Stage::kPtxas && !queued.tried;
  if (is_plain || !verdict.is_bug() ||
      (verdict.needs_machine_code() &&
       !interpreted.own.testbed.Reaches(runtime::Executor::kMachineCode, queued.test.build)))
    return given;
  ASSIGN_OR_RETURN(const oracles::Verdict seen, ExamineCase(interpreted.own.testbed, queued.test));
  // A reduction takes many small steps, each of which would wait for the campaign's batches.
  const bool is_alike = oracles::VerdictClass::Of(seen) == verdict;
  return is_alike || StandsInForGpu(seen, verdict) ? interpreted : given;
}

absl::StatusOr<bool> Triage::Step(const QueueFilter& filter, const Notify& notify) {
  ASSIGN_OR_RETURN(std::optional<QueuedFailure> taken, queue_.Take(filter));
  if (!taken) return false;
  const absl::Status status = Advance(*taken, filter.gpu_faults, notify);
  if (status.ok()) return true;
  queue_.GiveUp(taken->id, absl::IsFailedPrecondition(status));
  return status;
}

absl::Status Triage::FileCase(const QueuedFailure& given, const Notify& notify) {
  ASSIGN_OR_RETURN(const Configurations configs, ConfigurationsFor(given));
  return ReduceAndFile(configs, given, std::nullopt, notify);
}

absl::Status Triage::FileKernel(const QueuedFailure& given, const GivenKernel& kernel,
                                const Notify& notify) {
  GivenKernel shown = kernel;
  const Configurations interpreted = InterpretedFor(given);
  // The interpreter is repeatable, and no kernel hurts it.
  if (ShownByOf(kernel.failure.verdict) == ShownBy::kHardware) {
    ASSIGN_OR_RETURN(oracles::Verdict seen, Examine(interpreted.own.testbed, kernel.failure.subject,
                                                    kernel.failure.build));
    if (StandsInForGpu(seen, given.verdict)) shown.failure.verdict = std::move(seen);
  }
  const bool needs_gpu = ShownByOf(shown.failure.verdict) == ShownBy::kHardware;
  const Configurations configs = needs_gpu ? GivenFor(given) : interpreted;
  ASSIGN_OR_RETURN(Filing filing,
                   ReduceAndStudy(shown, configs.own, configs.all, bugs_,
                                  {options_.nvdisasm, needs_gpu ? options_.gpu : std::nullopt}));
  ASSIGN_OR_RETURN(const std::optional<Finding> fresh,
                   bugs_.RecordReduced(given, std::move(filing)));
  if (fresh) notify(*fresh);
  return absl::OkStatus();
}

absl::Status Triage::Advance(QueuedFailure& queued, bool may_fault_gpu, const Notify& notify) {
  if (!queued.toolchain.empty() && GivenFor(queued).own.toolchain.name() != queued.toolchain)
    return absl::FailedPreconditionError(
        Cat("they need the toolchain ", queued.toolchain, ", so they stay in the queue"));
  ASSIGN_OR_RETURN(const Configurations configs, ConfigurationsFor(queued));
  if (options_.keeps_unrepeated && queued.tried) {
    ASSIGN_OR_RETURN(
        const oracles::Verdict seen,
        ExamineCase(ForVariants(configs.own.testbed, queued.verdict.verdict()), queued.test));
    if (!seen.is_failure())
      return absl::FailedPreconditionError(
          "they pass here, and stay in the queue; they need a GPU, or the campaign's --toolchain");
  }
  if (FaultsGpu(configs.own, queued)) {
    queue_.NoteGpuFault(queued.id);
    if (queued.tried && !may_fault_gpu) return queue_.PutBack(queued);
  }
  std::optional<ir::Case> cleared;
  if (queued.audit_of.empty()) {
    oracles::Verdict like = queued.verdict.verdict();
    like.shown_by = ReachFor(configs.own, queued.test);
    ASSIGN_OR_RETURN(Attribution found,
                     Attribute(configs.own.testbed, configs.all, {queued.test, like}, bugs_.All()));
    const bool audits = Random(queued.id).Below(10'000) < options_.audit_share * 10'000;
    if (!found.cause.empty()) return bugs_.RecordAttributed(queued, found.cause, audits);
    cleared = std::move(found.cleared);
    // What needs neighbours is never attributed, so only reductions make its bug frequent.
    const Causes met = queued.test.neighbours.empty() ? bugs_.All() : bugs_.KnownOrFrequent();
    const bool familiar = HasPattern(queued.test.program, CausesOf(queued.verdict, met), false);
    if (!queued.tried || (familiar && !queued.familiar)) {
      queued.familiar = familiar;
      return queue_.PutBack(queued);
    }
  }
  return ReduceAndFile(configs, queued, std::move(cleared), notify);
}

absl::Status Triage::ReduceAndFile(const Configurations& configs, const QueuedFailure& queued,
                                   std::optional<ir::Case> cleared, const Notify& notify) {
  const auto file = [&](const Configurations& with, const Reduced& one) -> absl::Status {
    ASSIGN_OR_RETURN(const std::optional<Finding> fresh, File(with, queued, one));
    if (fresh) notify(*fresh);
    return absl::OkStatus();
  };
  if (queued.verdict.kind == oracles::Verdict::kHang) {
    // Each try takes the whole time limit, so all but one have a tenth of it.
    std::vector<Configuration> hasty(configs.all.begin(), configs.all.end());
    for (Configuration& config : hasty) config.testbed.compiler = &config.testbed.compiler->Hasty();
    const Configuration& own = hasty[&configs.own - configs.all.data()];
    ASSIGN_OR_RETURN(const Reduced quickly, ReduceFailure(own, queued, cleared));
    ASSIGN_OR_RETURN(const oracles::Verdict seen,
                     ExamineCase(configs.own.testbed, quickly.failure.test));
    if (seen.kind == oracles::Verdict::kHang) {
      Reduced confirmed = quickly;
      confirmed.failure.verdict = seen;
      return file({own, hasty}, confirmed);
    }
  }
  ASSIGN_OR_RETURN(Reduced reduced, ReduceCountingFaults(configs.own, queued, std::move(cleared)));
  const Configurations given = GivenFor(queued);
  const bool came_from_gpu = IsOnGpu(given.own, queued.test);
  const oracles::Verdict& verdict = reduced.failure.verdict;
  // Where the GPU has already met the endless loop, it can bear it once more.
  const bool may_launch = IsSafeToLaunch(verdict) ||
                          (came_from_gpu && verdict.shown_by == runtime::Executor::kMachineCode);
  if (reduced.is_reproducible && verdict.shown_by != runtime::Executor::kHardware && may_launch) {
    ASSIGN_OR_RETURN(reduced.confirmation, ConfirmOnGpu(given.own.testbed, reduced.failure));
  }
  // The GPU has been seen to get this bug right by luck.
  if (reduced.confirmation == Confirmation::kContradicted && came_from_gpu &&
      queued.verdict.kind == oracles::Verdict::kFlaky)
    reduced.confirmation = Confirmation::kInconclusive;
  if (reduced.confirmation == Confirmation::kContradicted && came_from_gpu) {
    // The reduction followed a mistake of ours, and the GPU's own failure is still to be explained.
    ASSIGN_OR_RETURN(const Reduced on_gpu, ReduceCountingFaults(given.own, queued, std::nullopt));
    RETURN_IF_ERROR(file(given, on_gpu));
  }
  return file(configs, reduced);
}

absl::StatusOr<Triage::Reduced> Triage::ReduceCountingFaults(const Configuration& config,
                                                             const QueuedFailure& queued,
                                                             std::optional<ir::Case> cleared) {
  const auto count = [&](absl::Duration time) {
    if (FaultsGpu(config, queued)) milliseconds_on_faults_ += absl::ToInt64Milliseconds(time);
  };
  count(kLongestReduction);
  absl::StatusOr<Reduced> reduced = ReduceFailure(config, queued, std::move(cleared));
  count((reduced.ok() ? reduced->time : absl::ZeroDuration()) - kLongestReduction);
  return reduced;
}

absl::StatusOr<Triage::Reduced> Triage::ReduceFailure(const Configuration& config,
                                                      const QueuedFailure& queued,
                                                      std::optional<ir::Case> cleared) {
  const absl::Time start = absl::Now();
  const oracles::Testbed& testbed = config.testbed;
  // What fails with no known pattern in it must not slip into one on its way down.
  const Causes causes = queued.source.empty() ? CausesOf(queued.verdict, bugs_.All()) : Causes{};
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
        .detail = Cat("first seen as ", queued.verdict.name(), ", and then it passed"),
        .shown_by = ReachFor(config, queued.test)};
    return Reduced{std::move(failure), {}, false, absl::Now() - start};
  }
  if (forbidden(failure.test.program)) forbidden = nullptr;
  const absl::Time deadline =
      start +
      (failure.verdict.kind == oracles::Verdict::kHang ? kLongestForAHang : kLongestReduction);
  Reduced reduced{std::move(failure)};
  // Says whether it fails alike in that build, and then takes it there.
  const auto move_to = [&](const ir::Build& build) -> absl::StatusOr<bool> {
    const oracles::Verdict& verdict = reduced.failure.verdict;
    Failure moved{reduced.failure.test, {}};
    moved.test.build = build;
    if (moved.test == reduced.failure.test || !routes::Supports(config.toolchain, build).ok() ||
        !Verify(moved.test).ok())
      return false;
    ASSIGN_OR_RETURN(moved.verdict, ExamineCase(testbed, moved.test));
    if (oracles::VerdictClass::Of(moved.verdict) != oracles::VerdictClass::Of(verdict) ||
        moved.verdict.hazard() != verdict.hazard() || moved.verdict.outcome != verdict.outcome)
      return false;
    reduced.failure = std::move(moved);
    return true;
  };
  // A bug of ptxas is the same by either route. As PTX it is plainer, and quicker to reduce.
  const auto leave_cuda = [&]() -> absl::StatusOr<bool> {
    const Failure in_cuda = reduced.failure;
    if (in_cuda.test.build.language != &ir::kCudaLanguage ||
        in_cuda.verdict.stage == oracles::Stage::kFrontEnd)
      return false;
    ASSIGN_OR_RETURN(const bool moved, move_to(in_cuda.test.build.PtxasPart()));
    if (moved) reduced.in_cuda = in_cuda;
    return moved;
  };
  const auto shrink = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(reduced.failure, Reduce(testbed, reduced.failure, deadline, forbidden));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(leave_cuda().status());
  RETURN_IF_ERROR(shrink());
  ASSIGN_OR_RETURN(std::optional<Failure> bug, BugWithin(testbed, reduced.failure));
  if (bug) {
    reduced.failure = *std::move(bug);
    RETURN_IF_ERROR(shrink());
  }
  ASSIGN_OR_RETURN(const bool left_late, leave_cuda());
  ir::Build at_home = reduced.failure.test.build;
  at_home.arch = options_.home;
  ASSIGN_OR_RETURN(const bool came_home, move_to(at_home));
  if (left_late || came_home) RETURN_IF_ERROR(shrink());
  reduced.time = absl::Now() - start;
  return reduced;
}

absl::StatusOr<std::optional<Finding>> Triage::File(const Configurations& configs,
                                                    const QueuedFailure& queued,
                                                    const Reduced& reduced) {
  const Configuration& config = configs.own;
  Failure failure = reduced.failure;
  if (reduced.confirmation == Confirmation::kContradicted)
    failure.verdict = AfterConfirmation(std::move(failure.verdict), reduced.confirmation);
  // Failures that cannot be repeated say nothing of their causes, so they share one entry.
  Study study{.cause = {.title = kUnrepeatable,
                        .verdict = {oracles::Verdict::kFlaky},
                        .message = kUnrepeatable,
                        .shown_by = ShownByOf(failure.verdict)}};
  if (reduced.is_reproducible) {
    ASSIGN_OR_RETURN(study, StudyFailure(config.testbed, configs.all, failure, options_.nvdisasm));
  }
  if (failure.verdict.built && failure.verdict.is_bug() && reduced.is_reproducible &&
      IsOnGpu(config, failure.test) && failure.verdict.cause.empty()) {
    bool is_flaky = PassedInStudy(config, study);
    if (!is_flaky && bugs_.WantsOf(study.cause, Summarize(failure)).example) {
      ASSIGN_OR_RETURN(is_flaky, PassesAfresh(config, failure));
    }
    if (is_flaky) {
      const Configurations interpreted = InterpretedFor(queued);
      Reduced named = reduced;
      named.confirmation = Confirmation::kConfirmed;
      ASSIGN_OR_RETURN(named.failure.verdict, ExamineCase(interpreted.own.testbed, failure.test));
      if (StandsInForGpu(named.failure.verdict, {oracles::Verdict::kFlaky}))
        return File(interpreted, queued, named);
      failure.verdict.kind = oracles::Verdict::kFlaky;
      failure.verdict.stage = oracles::Stage::kNone;
      study.cause.verdict = {oracles::Verdict::kFlaky};
    }
  }
  // The rest is still found out on the interpreter, so `failure` stays as that showed it.
  Failure shown = failure;
  if (reduced.confirmation == Confirmation::kConfirmed) {
    shown.verdict = AfterConfirmation(std::move(shown.verdict), reduced.confirmation);
    study.cause.shown_by = ShownBy::kHardware;
  }
  // Explaining takes long, so what it is needed for is guessed first, and settled after.
  const BugTracker::Wants wants = bugs_.WantsOf(study.cause, Summarize(shown));
  const std::string text = PrintCase(failure.test);
  Filing filing{IdOf(Cat(config.toolchain.name(), "\n", failure.verdict.name(), "\n", text)),
                study.cause, text, absl::ToInt64Milliseconds(reduced.time)};
  if (wants.example) {
    const bool met_gpu =
        IsOnGpu(config, failure.test) || reduced.confirmation != Confirmation::kUntried;
    const std::optional<runtime::DeviceInfo> gpu = met_gpu ? options_.gpu : std::nullopt;
    FindingDetails details{
        Summarize(shown), shown, queued.test, {config.toolchain, gpu}, {kUnrepeatable}};
    if (reduced.is_reproducible) {
      ASSIGN_OR_RETURN(details.explanation, Explain(config, failure, study, options_.nvdisasm));
    }
    // What a GPU says of each toolchain weighs more in a report, unless it may be right by luck.
    if (reduced.confirmation == Confirmation::kConfirmed && failure.verdict.cause.empty() &&
        failure.verdict.outcome == runtime::RunResult::kOk) {
      ASSIGN_OR_RETURN(const FailingSubject subject, SubjectOf(shown));
      ASSIGN_OR_RETURN(details.explanation.versions,
                       TryVersions(options_.configs, subject, kRunsOfAVersion));
    }
    details.SumUp();
    details.finding.confirmation = reduced.confirmation;
    filing.example = std::move(details);
  }
  if (wants.cpp_case && reduced.is_reproducible) {
    ASSIGN_OR_RETURN(filing.from_cpp, LiftToCpp(config, failure, wants.entry ? &study : nullptr));
  }
  if (wants.entry && reduced.in_cuda && !filing.from_cpp) {
    ASSIGN_OR_RETURN(filing.from_cpp, ReduceToCpp(config, *reduced.in_cuda, study));
  }
  return bugs_.RecordReduced(queued, std::move(filing));
}

}  // namespace warpsmith::triage
