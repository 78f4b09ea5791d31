// How near a campaign comes to the speed of its compilers.

#include <sys/resource.h>

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "fuzz/outfit.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/parallel.h"
#include "triage/json.h"

namespace warpsmith {
namespace {

// For each job. That is some twenty seconds.
constexpr int64_t kPtxBatches = 16;
constexpr int64_t kCudaBatches = 4;
// The two measurements take turns, as the speed of a shared machine drifts by more than they
// differ.
constexpr int64_t kMostRounds = 4;

constexpr std::array kPurposes = {"front_end", "ptxas",     "generating", "avoiding",
                                  "emulating", "screening", "signals"};

struct Module {
  size_t toolchain = 0;
  std::vector<Build> builds;
  std::vector<std::string> sources = {};  // One for each.
};

struct Times {
  absl::Duration campaign;
  absl::Duration own_cpu;  // In the campaign.
  absl::Duration compiling;
  int64_t instructions = 0;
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

int64_t BatchesOf(int64_t cases) { return (cases + kBatchSize - 1) / kBatchSize; }

// The very modules of the campaign, as its cases depend on its seed alone.
absl::StatusOr<std::vector<Module>> ModulesOf(const Campaign::Options& campaign,
                                              int64_t first_batch) {
  ASSIGN_OR_RETURN(const Dealer dealer, Dealer::Make(campaign.plan));
  Causes known;
  for (const Cause& cause : campaign.triage.known)
    known.push_back(std::make_shared<const Cause>(cause));
  std::vector<Module> modules(BatchesOf(campaign.cases) - first_batch);
  RETURN_IF_ERROR(ParallelFor(modules.size(), campaign.jobs, [&](size_t number) {
    const int64_t batch = first_batch + static_cast<int64_t>(number);
    const BatchOrder order{dealer.At(batch), 0,
                           std::min(kBatchSize, campaign.cases - (batch * kBatchSize)), known};
    Totals unused;
    ASSIGN_OR_RETURN(const Trials trials, MakeTrials(order, unused));
    std::vector<const Program*> programs;
    programs.reserve(trials.all.size());
    for (const Trial& trial : trials.all) programs.push_back(&trial.test.program);
    Module& module = modules[number] = {order.assignment.toolchain, order.assignment.builds};
    for (const Build& build : module.builds) module.sources.push_back(EmitModule(programs, build));
    return absl::OkStatus();
  }));
  return modules;
}

absl::Status OnlyCompile(const Campaign::Options& campaign, int64_t first_batch, Times& times) {
  ASSIGN_OR_RETURN(const std::vector<Module> modules, ModulesOf(campaign, first_batch));
  std::vector<std::string> first_ptx(modules.size());
  std::vector<absl::Duration> done_after(modules.size());
  const absl::Time start = absl::Now();
  RETURN_IF_ERROR(ParallelFor(modules.size(), campaign.jobs, [&](size_t number) {
    const Module& module = modules[number];
    const OneFrontEnd compiler(*campaign.triage.rigs[module.toolchain].testbed.compiler);
    for (size_t i = module.builds.size(); i-- > 0;) {
      Compiled ptx{.output = module.sources[i]};
      if (module.builds[i].has_front_end()) {
        ASSIGN_OR_RETURN(ptx, compiler.CompileSource(module.sources[i], module.builds[i]));
      }
      if (ptx.ok()) RETURN_IF_ERROR(compiler.Assemble(ptx.output, module.builds[i]).status());
      first_ptx[number] = std::move(ptx.output);
    }
    done_after[number] = absl::Now() - start;
    return absl::OkStatus();
  }));
  // As for the campaign, a job's time ends with its last module, so that a slow one does not count
  // for all.
  std::ranges::sort(done_after, std::greater());
  done_after.resize(campaign.jobs);
  for (const absl::Duration time : done_after) times.compiling += time / campaign.jobs;
  for (const std::string& ptx : first_ptx) times.instructions += CountInstructions(ptx);
  return absl::OkStatus();
}

// Resumes the campaign in `store`, up to its number of cases.
absl::Status RunCampaign(const Campaign::Options& campaign, Store& store, Times& times) {
  std::atomic<bool> stop = false;
  Campaign run(campaign, store, stop);
  const absl::Duration cpu_before = OwnCpuTime();
  RETURN_IF_ERROR(run.Run([] {}));
  times.own_cpu += OwnCpuTime() - cpu_before;
  times.campaign += run.BusyTime();
  return absl::OkStatus();
}

absl::StatusOr<Times> TakeTurns(Campaign::Options campaign, Store& store) {
  const int64_t cases = campaign.cases;
  const int64_t batches = BatchesOf(cases);
  const int64_t rounds = std::clamp<int64_t>(batches / campaign.jobs, 1, kMostRounds);
  Times times;
  for (int64_t round = 0; round < rounds; ++round) {
    const int64_t first_batch = batches * round / rounds;
    campaign.cases = std::min(cases, batches * (round + 1) / rounds * kBatchSize);
    if (round % 2 == 0) RETURN_IF_ERROR(RunCampaign(campaign, store, times));
    RETURN_IF_ERROR(OnlyCompile(campaign, first_batch, times));
    if (round % 2 == 1) RETURN_IF_ERROR(RunCampaign(campaign, store, times));
  }
  return times;
}

absl::StatusOr<Json> Measure(Campaign::Options campaign, Route route,
                             std::optional<int64_t> cases) {
  campaign.plan.routes = {route};
  campaign.cases = cases.value_or(campaign.jobs * kBatchSize *
                                  (route == Route::kPtx ? kPtxBatches : kCudaBatches));
  std::cerr << "the " << Name(route) << " route: " << campaign.cases << " kernels, twice\n";
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(folder.path(), Store::kRun));
  ASSIGN_OR_RETURN(const Times times, TakeTurns(campaign, *store));
  ASSIGN_OR_RETURN(const CampaignState state, store->Read());

  const auto ran = static_cast<double>(state.total("cases"));
  const double rate = ran / absl::ToDoubleSeconds(times.campaign);
  const double compile_rate =
      static_cast<double>(campaign.cases) / absl::ToDoubleSeconds(times.compiling);
  Json json = {{"route", Name(route)},
               {"cases", state.total("cases")},
               {"failing_cases", state.total("failing_cases")},
               {"ptx_instructions",
                static_cast<double>(times.instructions) / static_cast<double>(campaign.cases)},
               {"campaign_rate", rate},
               {"compile_only_rate", compile_rate},
               {"ratio", rate / compile_rate}};
  absl::Duration other = times.own_cpu;
  const absl::Duration all = times.campaign * campaign.jobs;
  absl::Duration rest = all;
  const auto note = [&](const char* purpose, absl::Duration time) {
    json["time_shares"][purpose] = absl::FDivDuration(time, all);
    rest -= time;
  };
  for (const char* purpose : kPurposes) {
    const absl::Duration time = absl::Microseconds(state.total(Cat("microseconds_", purpose)));
    if (purpose != kPurposes[0] && purpose != kPurposes[1]) other -= time;
    note(purpose, time);
  }
  note("recording", other);
  note("waiting", std::max(rest, absl::ZeroDuration()));
  return json;
}

std::string BenchText(const Json& routes) {
  std::string text = absl::StrFormat("%-28s", "");
  for (const Json& route : routes)
    absl::StrAppendFormat(&text, "%10s", route["route"].get<std::string>());
  const auto row = [&](const std::string& name, const std::string& place, bool is_share) {
    absl::StrAppendFormat(&text, "\n%-28s", name);
    for (const Json& route : routes) {
      const double value = route.at(Json::json_pointer(place));
      text += is_share ? absl::StrFormat("%9.1f%%", 100 * value) : absl::StrFormat("%10.0f", value);
    }
  };
  row("kernels", "/cases", false);
  row("  that failed", "/failing_cases", false);
  row("PTX instructions in each", "/ptx_instructions", false);
  row("kernels a second, campaign", "/campaign_rate", false);
  row("  only compiling them", "/compile_only_rate", false);
  row("  the one over the other", "/ratio", true);
  text += "\nthe campaign's CPU time";
  for (const auto& [purpose, share] : routes[0]["time_shares"].items())
    row(purpose == "front_end" ? "  front end" : "  " + purpose, "/time_shares/" + purpose, true);
  return text + "\n";
}

}  // namespace

absl::StatusOr<ExitStatus> BenchCommand(FuzzOptions options, const LabOptions& lab_options,
                                        bool json) {
  const Path usual = UsualCorpus(lab_options.worker);
  if (options.known.empty() && !EntriesOf(usual).empty()) options.known = {usual};
  std::erase(options.known, "none");
  options.avoid = "known";
  options.reduce_share = 0;
  options.seed = options.seed.value_or(1);
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  options.out = folder.path();
  const std::atomic<bool> never = false;
  ASSIGN_OR_RETURN(const std::unique_ptr<Outfit> outfit, Outfit::Open(options, lab_options, never));
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(folder.path(), Store::kRun));
  ASSIGN_OR_RETURN(Campaign::Options campaign, outfit->Prepare(*store));
  campaign.finishes_triage = false;
  campaign.notify = [](const std::string& message) { std::cerr << message + "\n"; };
  Json routes = Json::array();
  for (const Route route : campaign.plan.routes) {
    if (route == Route::kCute) return BadInput("bench takes the cuda and ptx routes");
    ASSIGN_OR_RETURN(routes.emplace_back(), Measure(campaign, route, options.cases));
  }
  const char* on = outfit->lab().gpu ? "GPU" : "CPU";
  std::cout << (json ? Dump({{"jobs", campaign.jobs},
                             {"on", outfit->lab().gpu ? "gpu" : "cpu"},
                             {"routes", routes}}) +
                           "\n"
                     : Cat(campaign.jobs, " jobs, on the ", on, "\n", BenchText(routes)));
  return kExitOk;
}

}  // namespace warpsmith
