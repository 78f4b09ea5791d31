#include <csignal>
#include <iostream>
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "fuzz/campaign.h"
#include "fuzz/commands.h"
#include "fuzz/progress.h"
#include "fuzz/status_text.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/parallel.h"

namespace warpsmith {
namespace {

// Blocks the signals that end a campaign, in this thread and those it starts, so that they can be
// polled.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  bool Came() const {
    const timespec no_wait{};
    return sigtimedwait(&signals_, nullptr, &no_wait) > 0;
  }

 private:
  sigset_t signals_{};
};

absl::StatusOr<absl::Duration> ParseDuration(const std::string& text) {
  absl::Duration duration = absl::InfiniteDuration();
  const bool parsed = text.empty() || absl::ParseDuration(text, &duration) ||
                      absl::ParseDuration(text + "s", &duration);
  if (!parsed || duration <= absl::ZeroDuration())
    return BadInput("--duration: write it as 90s, 5m or 8h, not ", Quoted(text));
  return duration;
}

std::string Sorted(const std::vector<std::string>& words) {
  return absl::StrJoin(std::set(words.begin(), words.end()), ",");
}

// What a resumed campaign keeps. `given` holds what this run's flags and machine say.
absl::StatusOr<Settings> Reconcile(Settings given, const Settings& stored,
                                   const std::string& folder) {
  for (const auto& [name, value] : stored) {
    const auto [entry, is_new] = given.emplace(name, value);
    if (entry->second == value) continue;
    return BadInput("the campaign in ", folder, " has ", name, " ", Quoted(value), ", not ",
                    Quoted(entry->second), "; use another --out to start a new one");
  }
  given.emplace("seed", Cat(std::random_device()()));
  given.emplace("routes", "cuda,ptx");
  given.emplace("features", "");
  return given;
}

absl::StatusOr<Plan> MakePlan(const Settings& settings) {
  Plan plan{.seed = ParseUnsigned(settings.at("seed")).value_or(0)};
  ASSIGN_OR_RETURN(plan.arch, ParseArch(settings.at("arch")));
  for (const std::string& name : Split(settings.at("routes"), ',')) {
    ASSIGN_OR_RETURN(plan.routes.emplace_back(), ParseRoute(name));
  }
  const std::string& features = settings.at("features");
  ASSIGN_OR_RETURN(plan.features, ParseFeatures(features.empty() ? std::vector<std::string>{}
                                                                 : Split(features, ','),
                                                plan.arch));
  return plan;
}

Settings GivenSettings(const FuzzOptions& options, const Lab& lab) {
  Settings given = {{"arch", lab.arch.name()},
                    {"toolchain", lab.toolchains[0].version},
                    {"on", lab.gpu ? "gpu" : "cpu"}};
  if (options.seed) given["seed"] = Cat(*options.seed);
  if (!options.routes.empty()) given["routes"] = Sorted(options.routes);
  if (!options.features.empty()) given["features"] = Sorted(options.features);
  return given;
}

}  // namespace

absl::StatusOr<ExitStatus> FuzzCommand(const FuzzOptions& options, const LabOptions& lab_options,
                                       bool json) {
  if (lab_options.toolchains.size() > 1) return BadInput("a campaign takes one --toolchain");
  ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(options.duration));
  const StopSignals signals;
  std::atomic<bool> stop = false;
  ASSIGN_OR_RETURN(Lab lab, Lab::Open(lab_options, std::nullopt));
  RETURN_IF_ERROR(lab.AddCompilers(&stop));
  const Settings given = GivenSettings(options, lab);
  ASSIGN_OR_RETURN(const Settings fresh, Reconcile(given, {}, options.out));
  RETURN_IF_ERROR(MakePlan(fresh).status());  // Bad flags leave no folder behind.

  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(options.out, true));
  ASSIGN_OR_RETURN(const CampaignState before, store->Read());
  ASSIGN_OR_RETURN(const Settings settings, Reconcile(given, before.settings, options.out));
  ASSIGN_OR_RETURN(Plan plan, MakePlan(settings));
  plan.fast_compile = lab.toolchains[0].has_fast_compile;
  plan.narrow_headers = lab.toolchains[0].has_narrow_headers();
  plan.baseline_share = options.baseline_share;
  for (const Route route : plan.routes)
    RETURN_IF_ERROR(TryToolchain(lab.testbed(), {.route = route, .arch = plan.arch}));
  RETURN_IF_ERROR(store->SaveSettings(settings));

  Progress progress;
  Campaign::Options campaign{plan, lab.testbed(), lab.environment(),
                             options.jobs > 0 ? options.jobs : AllowedCores()};
  campaign.cases = options.cases.value_or(campaign.cases);
  campaign.duration = duration;
  campaign.reduce_share = options.reduce_share;
  campaign.notify = [&](const std::string& message) { progress.Notify(message); };
  progress.Notify(Cat(before.settings.empty() ? "starting" : "resuming", " the campaign in ",
                      options.out, ": seed ", plan.seed, ", CUDA ", lab.toolchains[0].version, ", ",
                      plan.arch.name(), ", ", campaign.jobs, " jobs"));
  if (!lab.gpu) progress.Notify(kNeedsGpuNotice);
  const absl::Status ended = Campaign(std::move(campaign), *store, stop).Run([&] {
    if (signals.Came()) stop = true;
    progress.Update([&] { return ProgressLine(store->Read().value_or(CampaignState{})); });
  });
  progress.Clear();

  ASSIGN_OR_RETURN(const CampaignState after, store->Read());
  std::cout << (json ? StatusJson(after) : StatusText(after));
  RETURN_IF_ERROR(ended);
  const auto bugs = [](const CampaignState& state) {
    return std::ranges::count_if(
        state.findings, [](const Finding& finding) { return finding.verdict != "disputed"; });
  };
  return options.fail_on_new &&
                 (bugs(after) > bugs(before) || after.unfamiliar_bugs > before.unfamiliar_bugs)
             ? kExitBugFound
             : kExitOk;
}

absl::StatusOr<ExitStatus> StatusCommand(const std::string& folder, bool json, bool coverage) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(folder, false));
  ASSIGN_OR_RETURN(const CampaignState state, store->Read());
  if (json) {
    std::cout << StatusJson(state);
  } else {
    std::cout << (coverage ? CoverageText(state) : StatusText(state));
  }
  return kExitOk;
}

}  // namespace warpsmith
