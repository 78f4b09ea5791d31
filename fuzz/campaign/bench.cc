#include "fuzz/campaign/bench.h"

#include <sys/resource.h>
#include <unistd.h>

#include <deque>

#include "absl/time/clock.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// The two measurements take turns, as the speed of a shared machine drifts by more than they
// differ.
constexpr int64_t kTurns = 4;

// Ends a batch whose module does not compile. Looking for the kernel at fault would take as long as
// many batches, and far longer after a hang.
class DroppingCompiler : public runtime::Compiler {
 public:
  DroppingCompiler(const runtime::Compiler& compiler, std::atomic<int64_t>& dropped)
      : compiler_(compiler), dropped_(dropped) {}

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    return OrDrop(compiler_.CompileSource(source, build));
  }
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    return OrDrop(compiler_.Hasty().Assemble(ptx, build));
  }

 private:
  absl::StatusOr<runtime::Compiled> OrDrop(absl::StatusOr<runtime::Compiled> compiled) const {
    if (!compiled.ok() || compiled->ok()) return compiled;
    ++dropped_;
    return absl::CancelledError("the module does not compile");
  }

  const runtime::Compiler& compiler_;
  std::atomic<int64_t>& dropped_;
};

struct BatchSources {
  BatchOrder order;
  std::vector<std::pair<ir::Build, std::string>> sources;
};

absl::Duration OwnCpuTime() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return absl::DurationFromTimeval(usage.ru_utime) + absl::DurationFromTimeval(usage.ru_stime);
}

int64_t CountInstructions(const std::string& ptx) {
  return std::ranges::count_if(Split(ptx, '\n'), [](const std::string& line) {
    return line.ends_with(';') && line[line.find_first_not_of(" \t")] != '.';
  });
}

// Gives the batches that it finished.
absl::StatusOr<std::vector<int64_t>> TimeCampaign(Campaign::Options campaign,
                                                  std::atomic<bool>& stop, Measurement& sum) {
  std::atomic<int64_t> dropped = 0;
  std::deque<DroppingCompiler> compilers;
  // A batch of many small modules often has one that fails, and that costs little.
  if (campaign.plan.routes[0]->traits.language.kernels_in_module >= kBatchSize) {
    for (triage::Configuration& config : campaign.triage.configs)
      config.testbed.compiler = &compilers.emplace_back(*config.testbed.compiler, dropped);
  }
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const auto store, triage::Store::Open(folder.path(), triage::Store::kRun));
  Campaign run(campaign, *store, stop);
  const absl::Duration cpu_before = OwnCpuTime();
  RETURN_IF_ERROR(run.Run([] {}));
  sum.own_cpu += (OwnCpuTime() - cpu_before) * run.FinishedShare();
  sum.campaign += run.BusyTime() * run.FinishedShare();
  sum.dropped_batches += dropped;
  ASSIGN_OR_RETURN(const triage::CampaignState state, store->Read());
  std::vector<int64_t> finished;
  int64_t cases = 0;
  for (int64_t batch = 0; batch < BatchesOf(campaign.cases); ++batch) {
    ASSIGN_OR_RETURN(const int64_t done, store->progress().CasesDone(batch));
    if (done < CasesIn(batch, campaign.cases)) continue;
    finished.push_back(batch);
    cases += done;
  }
  // A slow route also records the start of a batch that it does not finish.
  for (const auto& [name, value] : state.totals)
    sum.totals[name] += value * cases / std::max<int64_t>(state.total("cases"), 1);
  return finished;
}

// The very modules of the campaign, as its cases depend on its seed alone.
absl::StatusOr<std::vector<BatchSources>> SourcesOf(const Campaign::Options& campaign,
                                                    const std::vector<int64_t>& batches) {
  ASSIGN_OR_RETURN(const BatchSchedule schedule, BatchSchedule::Make(campaign.plan));
  const triage::Causes known = SharedCauses(campaign.triage.known);
  std::vector<BatchSources> modules(batches.size());
  RETURN_IF_ERROR(ParallelFor(modules.size(), campaign.jobs, [&](size_t number) {
    const int64_t batch = batches[number];
    auto& [order, sources] = modules[number];
    order = {schedule.At(batch), 0, CasesIn(batch, campaign.cases), known};
    order.is_run = false;
    triage::Totals unused;
    ASSIGN_OR_RETURN(const Trials trials, MakeTrials(order, unused));
    std::vector<const ir::Program*> programs;
    programs.reserve(trials.all.size());
    for (const oracles::Trial& trial : trials.all) programs.push_back(&trial.test.program);
    for (const ir::Build& build : order.assignment.builds) {
      const size_t most = build.language->kernels_in_module;
      for (size_t at = 0; at < programs.size(); at += most) {
        sources.emplace_back(
            build,
            routes::EmitModule(
                std::span(programs).subspan(at, std::min(most, programs.size() - at)), build));
      }
    }
    return absl::OkStatus();
  }));
  return modules;
}

absl::Status TimeCompiling(const Campaign::Options& campaign,
                           const std::vector<BatchSources>& modules, Measurement& sum) {
  std::mutex mutex;
  const absl::Status status = ParallelFor(modules.size(), campaign.jobs, [&](size_t number) {
    const auto& [order, sources] = modules[number];
    const oracles::Testbed& testbed = campaign.triage.configs[order.assignment.toolchain].testbed;
    const absl::Time start = absl::Now();
    std::string ptx;
    for (const auto& [build, source] : sources) {
      ASSIGN_OR_RETURN(const oracles::Observation seen,
                       oracles::Compile(*testbed.compiler, source, build));
      if (build == order.assignment.builds[0]) ptx += seen.ptx;
    }
    // As for the campaign, a job's time ends with its last module, so that a slow one does not
    // count for all.
    const absl::Duration time = (absl::Now() - start) / campaign.jobs;
    const int64_t instructions = CountInstructions(ptx);
    const std::lock_guard lock(mutex);
    sum.compiling += time;
    sum.compiled_cases += order.end;
    sum.instructions += instructions;
    return absl::OkStatus();
  });
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace

TimeLimit::TimeLimit(absl::Time end, std::function<void()> tick, std::function<int()> last_words)
    : watcher_([this, end, tick = std::move(tick),
                last_words = std::move(last_words)](const std::stop_token& done) {
        for (; !done.stop_requested(); absl::SleepFor(absl::Milliseconds(50))) {
          if (absl::Now() >= end) _exit(last_words());
          tick();
          const std::lock_guard lock(mutex_);
          if (absl::Now() >= stop_at_) stop_ = true;
        }
      }) {}

void TimeLimit::StopAt(absl::Time time) {
  const std::lock_guard lock(mutex_);
  stop_at_ = time;
  stop_ = false;
}

absl::Status Measure(const Campaign::Options& campaign, absl::Time end, TimeLimit& limit,
                     const std::function<void(const Measurement&)>& report) {
  Campaign::Options turn = campaign;
  turn.reduce_share = 0;
  turn.finishes_triage = false;
  turn.confirms = false;
  // It starts batches for this long, and has until its limit to finish them.
  turn.duration = (end - absl::Now()) / (2 * kTurns);
  turn.overtime = absl::InfiniteDuration();
  const int64_t turn_batches = (BatchesOf(campaign.cases) + kTurns - 1) / kTurns;
  const int64_t turn_cases = kBatchSize * std::max<int64_t>(campaign.jobs, turn_batches);
  Measurement sum{campaign.plan.routes[0]};
  for (uint64_t number = 0; sum.cases() < campaign.cases && absl::Now() + turn.duration < end;
       ++number) {
    // Each turn has cases of its own, so a batch that did not end is not met again.
    if (number > 0) turn.plan.seed = DeriveSeed(campaign.plan.seed, number);
    turn.cases = std::min(turn_cases, campaign.cases - sum.cases());
    limit.StopAt(absl::Now() + ((end - absl::Now()) / 2));
    ASSIGN_OR_RETURN(const std::vector<int64_t> batches, TimeCampaign(turn, limit.stop(), sum));
    limit.StopAt(end);
    ASSIGN_OR_RETURN(const std::vector<BatchSources> modules, SourcesOf(turn, batches));
    RETURN_IF_ERROR(TimeCompiling(turn, modules, sum));
    report(sum);
  }
  return absl::OkStatus();
}

}  // namespace warpsmith::fuzz
