#include "fuzz/agreement/survey.h"

#include <thread>

#include "absl/time/clock.h"
#include "ir/ws/ws_format.h"
#include "routes/print/launches.h"
#include "support/output_file.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr int kMostDisagreementsWritten = 300;
constexpr int kMostWithheldWritten = 50;
constexpr int kRunsToRepeat = 3;
// A machine on which nothing works must not keep it going for ever.
constexpr int kMostFailedBatchesInARow = 8;

// Whether the GPU gives the same again for the launch that differs.
absl::StatusOr<bool> GpuRepeats(runtime::Executor& gpu, const BuiltCase& one,
                                const Comparison& comparison) {
  const runtime::RunResult& first = comparison.gpu[comparison.launch];
  // Each fault costs a new process, and this one has been seen twice.
  for (int run = 0; run < kRunsToRepeat && first.outcome == runtime::RunResult::kOk; ++run) {
    ASSIGN_OR_RETURN(
        const std::vector<runtime::RunResult> again,
        gpu.Run({one.built.ptx, one.built.compiled.output, {&one.launches[comparison.launch], 1}}));
    if (again[0].outcome != first.outcome || again[0].buffers != first.buffers) return false;
  }
  return true;
}

}  // namespace

Survey::Survey(Options options, std::atomic<bool>& stop)
    : options_(std::move(options)), slots_(options_.jobs), stop_(stop) {
  options_.gpu = slots_.Yielding(options_.gpu);
}

absl::Status Survey::Run(const std::function<void()>& tick) {
  ASSIGN_OR_RETURN(schedule_, BatchSchedule::Make(options_.plan));
  end_ = absl::Now() + options_.duration;
  working_ = slots_.threads();
  std::vector<std::jthread> jobs(slots_.threads());
  for (std::jthread& job : jobs) job = std::jthread([this] { Work(); });
  while (working_ > 0) {
    absl::SleepFor(absl::Milliseconds(100));
    tick();
  }
  jobs.clear();
  return fatal_;
}

Tally Survey::tally() const {
  const std::lock_guard lock(mutex_);
  return tally_;
}

std::string Survey::records() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const auto& [number, line] : records_) Append(text, line, "\n");
  return text;
}

void Survey::Work() {
  slots_.Take();
  // A batch that has begun is finished, so that each disagreement that it counts is written out.
  for (int failures = 0; !stop_ && absl::Now() < end_;) {
    const int64_t batch = next_batch_++;
    if (CasesIn(batch, options_.cases) <= 0) break;
    const absl::Status status = RunBatch(batch);
    failures = status.ok() ? 0 : failures + 1;
    if (status.ok() || absl::IsCancelled(status)) continue;
    if (!absl::IsAborted(status) && failures < kMostFailedBatchesInARow) {
      options_.notify(Cat("warning: batch ", batch, ": ", status.message()));
      continue;
    }
    const std::lock_guard lock(mutex_);
    fatal_.Update(status);
    stop_ = true;
  }
  slots_.Give();
  --working_;
}

absl::Status Survey::RunBatch(int64_t batch) {
  const BatchOrder order{schedule_.At(batch), 0, CasesIn(batch, options_.cases)};
  const size_t toolchain = order.assignment.toolchain;
  const ir::Build& build = order.assignment.builds[0];
  triage::Totals unused;
  ASSIGN_OR_RETURN(const Trials made, MakeTrials(order, unused));
  const std::vector<oracles::Trial>& trials = made.all;
  ASSIGN_OR_RETURN(const std::vector<oracles::TrialModule> modules,
                   oracles::CompileTrials(*options_.compilers[toolchain], trials, build));
  std::vector<Comparison> all(trials.size(), {Comparison::kNotBuilt, "it does not compile"});
  std::vector<const oracles::TrialModule*> homes(trials.size());
  for (const oracles::TrialModule& module : modules) {
    if (!module.seen.compiled.ok()) continue;
    std::vector<BuiltKernel> kernels;
    for (size_t i = 0; i < module.count; ++i) {
      const oracles::Trial& trial = trials[module.first + i];
      kernels.push_back({routes::LaunchesOf(trial.test, static_cast<int>(i)), trial.expected});
      homes[module.first + i] = &module;
    }
    ASSIGN_OR_RETURN(std::vector<Comparison> compared,
                     CompareModule(*options_.interpreter, *options_.gpu, module.seen, kernels));
    std::ranges::move(compared, &all[module.first]);
  }
  {
    const std::lock_guard lock(mutex_);
    for (const Comparison& one : all)
      tally_.Add(one, build, options_.plan.toolchains[toolchain].name());
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const int64_t number = (batch * kBatchSize) + static_cast<int64_t>(i);
    if (!IsWanted(all[i], number) && !HasRoomFor(all[i])) continue;
    ir::Case test = trials[i].test;
    for (size_t other = homes[i]->first; other < homes[i]->first + homes[i]->count; ++other) {
      if (other != i) test.neighbours.push_back(trials[other].test.program);
    }
    test.position = static_cast<int>(i - homes[i]->first);
    RETURN_IF_ERROR(Study(std::move(test), {number, toolchain}, all[i]));
  }
  return absl::OkStatus();
}

bool Survey::IsWanted(const Comparison& comparison, int64_t number) const {
  constexpr int kParts = 1'000'000;
  if (!comparison.was_compared() || options_.record_share == 0) return false;
  return comparison.miscompiled || HasRoomFor(comparison) ||
         Random(DeriveSeed(~options_.plan.seed, number)).Below(kParts) <
             options_.record_share * kParts;
}

bool Survey::HasRoomFor(const Comparison& comparison) const {
  const std::lock_guard lock(mutex_);
  const int written = written_.contains(comparison.kind) ? written_.at(comparison.kind) : 0;
  return (comparison.kind == Comparison::kDisagrees && written < kMostDisagreementsWritten) ||
         (IsOneOf(comparison.kind,
                  {Comparison::kWithheld, Comparison::kRightByLuck, Comparison::kUnforeseen}) &&
          written < kMostWithheldWritten);
}

// What is kept must stand by itself, so the kernel is built and run again alone. It keeps its
// neighbours only if it needs them.
absl::Status Survey::Study(ir::Case test, Origin origin, const Comparison& in_batch) {
  const runtime::Compiler& compiler = *options_.compilers[origin.toolchain];
  const bool is_recorded = IsWanted(in_batch, origin.number);
  ASSIGN_OR_RETURN(BuiltCase one,
                   BuiltCase::Make(compiler, {test.build, test.program, test.inputs}));
  ASSIGN_OR_RETURN(Comparison comparison, one.Compare(*options_.interpreter, *options_.gpu));
  if (comparison.kind != in_batch.kind && in_batch.kind != Comparison::kAgrees) {
    ASSIGN_OR_RETURN(one, BuiltCase::Make(compiler, std::move(test)));
    comparison = in_batch;
  }
  if (is_recorded && comparison.was_compared()) {
    Json record = {{"seed", options_.plan.seed}, {"case", origin.number}};
    record.update(MakeRecord(one, options_.plan.toolchains[origin.toolchain].name(), comparison));
    const std::lock_guard lock(mutex_);
    records_[origin.number] = Dump(record, -1);
  }
  if (comparison.kind == Comparison::kDisagrees && in_batch.kind == Comparison::kAgrees) {
    const std::lock_guard lock(mutex_);
    tally_.Add(comparison, one.test.build, options_.plan.toolchains[origin.toolchain].name());
  }
  return HasRoomFor(comparison) ? WriteOut(one, origin, comparison) : absl::OkStatus();
}

absl::Status Survey::WriteOut(const BuiltCase& one, Origin origin, const Comparison& comparison) {
  const bool disagrees = comparison.kind == Comparison::kDisagrees;
  Json json = {{"seed", options_.plan.seed},
               {"case", origin.number},
               {"toolchain", options_.plan.toolchains[origin.toolchain].name()},
               {"build", ToString(one.test.build)},
               {"detail", comparison.detail}};
  if (disagrees || comparison.kind == Comparison::kUnforeseen) {
    json["input_set"] = comparison.launch + 1;
    json["only_in_open_bits"] = !comparison.matters;
    json["miscompiled"] = comparison.miscompiled;
    ASSIGN_OR_RETURN(json["gpu_repeats"], GpuRepeats(*options_.gpu, one, comparison));
    json["gpu"] = ResultsJson(one.launches, comparison.gpu);
  }
  const char* prefix = comparison.kind == Comparison::kWithheld ? "withheld-" : "lucky-";
  if (comparison.kind == Comparison::kUnforeseen) prefix = "unforeseen-";
  const std::string name =
      options_.out / Cat(disagrees ? "" : prefix, options_.plan.seed, "-", origin.number);
  if (disagrees) options_.notify(Cat("disagreement: ", name, ".ws  ", comparison.detail));
  const std::lock_guard lock(mutex_);
  ++written_[comparison.kind];
  RETURN_IF_ERROR(MakeFolders(options_.out));
  RETURN_IF_ERROR(WriteUnderFreeName(name + ".ws", ir::PrintCase(one.test)));
  return WriteUnderFreeName(name + ".json", Dump(json) + "\n");
}

}  // namespace warpsmith::fuzz
