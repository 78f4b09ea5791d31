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
#include "runtime/disassembler.h"
#include "runtime/parallel.h"
#include "triage/known.h"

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
  given.emplace("targets", "all");
  given.emplace("build", "");
  return given;
}

// Of two routes, one that no toolchain has or that --build rules out is dropped.
absl::StatusOr<Plan> MakePlan(const Settings& settings, const Lab& lab) {
  Plan plan{.seed = ParseUnsigned(settings.at("seed")).value_or(0),
            .toolchains = lab.toolchains,
            .targets = {lab.arch},
            .pinned = BuildWords(settings.at("build"))};
  for (const Arch& arch : AllTargets()) {
    if (settings.at("targets") == "all" && arch != lab.arch) plan.targets.push_back(arch);
  }
  for (const std::string& name : Split(settings.at("routes"), ',')) {
    ASSIGN_OR_RETURN(plan.routes.emplace_back(), ParseRoute(name));
  }
  if (plan.routes.size() > 1) {
    std::erase_if(plan.routes, [&](Route route) {
      const absl::StatusOr<Build> pinned = ParseBuild(plan.pinned, {route});
      return route == Route::kPtx ? !pinned.ok() || pinned->level == Level::kDebug
                                  : std::ranges::none_of(lab.toolchains, &Toolchain::compiles_cuda);
    });
    if (plan.routes.empty()) plan.routes = {Route::kCuda};
  }
  for (const std::string& word : plan.pinned) {
    if (ParseRoute(word).ok() || word.starts_with("sm_"))
      return BadInput("--build: give ", word, " with --route or --arch");
  }
  const std::string& features = settings.at("features");
  ASSIGN_OR_RETURN(plan.features, ParseFeatures(features.empty() ? std::vector<std::string>{}
                                                                 : Split(features, ','),
                                                lab.arch));
  RETURN_IF_ERROR(Dealer::Make(plan).status());
  return plan;
}

// A broken set-up is an error up front. A front end of the user's is asked for each target too.
absl::Status TryToolchains(const Lab& lab, Plan& plan) {
  for (size_t i = 0; i < plan.toolchains.size(); ++i) {
    Toolchain& toolchain = plan.toolchains[i];
    if (toolchain.kind != Toolchain::kDriver && toolchain.release() < kOldestRelease)
      return BadInput("a campaign needs CUDA 12.4 or later, not ", toolchain.version);
    for (const Route route : plan.routes) {
      if (route == Route::kPtx || toolchain.compiles_cuda())
        RETURN_IF_ERROR(WithContext(
            TryToolchain(lab.testbed(i), {.route = route, .arch = lab.arch}), toolchain.name()));
    }
    if (!toolchain.has_own_front_end()) continue;
    toolchain.has_grid_constant = HasGridConstant(lab.testbed(i));
    for (const Arch& arch : std::span(plan.targets).subspan(1)) {
      if (!TryToolchain(lab.testbed(i), {.arch = arch}).ok())
        std::erase(toolchain.targets, arch.name());
    }
  }
  return absl::OkStatus();
}

Settings GivenSettings(const FuzzOptions& options, const Lab& lab) {
  const auto name = [](std::string* out, const Toolchain& toolchain) {
    out->append(toolchain.name());
  };
  Settings given = {{"arch", lab.arch.name()},
                    {"toolchain", absl::StrJoin(lab.toolchains, ",", name)},
                    {"on", lab.gpu ? "gpu" : "cpu"}};
  if (!lab.options.arch.empty()) given["targets"] = lab.arch.name();
  if (!options.build.empty()) given["build"] = absl::StrJoin(BuildWords(options.build), " ");
  if (options.seed) given["seed"] = Cat(*options.seed);
  if (!options.routes.empty()) given["routes"] = Sorted(options.routes);
  if (!options.features.empty()) given["features"] = Sorted(options.features);
  return given;
}

absl::StatusOr<Triage::Options> MakeTriage(const FuzzOptions& options, const Lab& lab,
                                           const Lab& others, int jobs) {
  Triage::Options triage{.rigs = lab.rigs(),
                         .gpu = lab.gpu_info(),
                         .audit_share = options.audit_share,
                         .home = lab.arch};
  if (options.avoid != "frequent")
    triage.avoidance = options.avoid == "known" ? Triage::kAvoidKnown : Triage::kAvoidNone;
  for (const std::string& folder : options.known) {
    std::error_code ignored;
    if (std::filesystem::equivalent(folder, options.out, ignored))
      return BadInput("--known: a campaign knows its own findings; leave out ", folder);
    ASSIGN_OR_RETURN(const std::vector<Cause> known, ReadKnown(folder, triage.rigs, jobs));
    std::cerr << known.size() << " bugs are known from " << folder << '\n';
    triage.known.insert(triage.known.end(), known.begin(), known.end());
  }
  for (Rig rig : others.rigs()) {
    rig.testbed.device = lab.device();
    triage.rigs.push_back(std::move(rig));
  }
  std::vector<Toolchain> all = lab.toolchains;
  all.insert(all.end(), others.toolchains.begin(), others.toolchains.end());
  triage.nvdisasm = FindDisassembler(all);
  return triage;
}

// Empty if a run found nothing new.
std::string NewsOf(const CampaignState& before, const CampaignState& after) {
  for (const Finding& finding : after.findings) {
    const auto old = std::ranges::find(before.findings, finding.id, &Finding::id);
    if (old == before.findings.end()) {
      if (finding.verdict != "disputed") return Cat(finding.id, " is new");
    } else if (old->state == "fixed" && finding.hits > old->hits) {
      return Cat(finding.id, " is marked fixed, and was hit again");
    }
  }
  return after.unfamiliar_bugs > before.unfamiliar_bugs
             ? "failures that may be new still wait; resume the campaign to triage them"
             : "";
}

}  // namespace

absl::StatusOr<absl::Duration> ParseDuration(const std::string& text) {
  absl::Duration duration = absl::InfiniteDuration();
  const bool parsed = text.empty() || absl::ParseDuration(text, &duration) ||
                      absl::ParseDuration(text + "s", &duration);
  if (!parsed || duration <= absl::ZeroDuration())
    return BadInput("--duration: write it as 90s, 5m or 8h, not ", Quoted(text));
  return duration;
}

absl::StatusOr<ExitStatus> FuzzCommand(const FuzzOptions& options, const LabOptions& lab_options,
                                       bool json) {
  ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(options.duration));
  const StopSignals signals;
  std::atomic<bool> stop = false;
  ASSIGN_OR_RETURN(Lab lab, Lab::Open(lab_options, std::nullopt));
  RETURN_IF_ERROR(lab.AddCompilers(&stop));
  const Settings given = GivenSettings(options, lab);
  ASSIGN_OR_RETURN(const Settings fresh, Reconcile(given, {}, options.out));
  RETURN_IF_ERROR(MakePlan(fresh, lab).status());  // Bad flags leave no folder behind.
  const int jobs = options.jobs > 0 ? options.jobs : AllowedCores();
  // The other toolchains show which versions have a bug.
  Lab others{lab.options, lab.arch};
  others.AddOtherReleases(lab.toolchains, &stop);
  ASSIGN_OR_RETURN(Triage::Options triage, MakeTriage(options, lab, others, jobs));

  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(options.out, Store::kRun));
  ASSIGN_OR_RETURN(const CampaignState before, store->Read());
  ASSIGN_OR_RETURN(const Settings settings, Reconcile(given, before.settings, options.out));
  ASSIGN_OR_RETURN(Plan plan, MakePlan(settings, lab));
  plan.baseline_share = options.baseline_share;
  RETURN_IF_ERROR(TryToolchains(lab, plan));
  RETURN_IF_ERROR(store->SaveSettings(settings));

  Progress progress;
  RETURN_IF_ERROR(
      StudyOldFindings(*store, std::span(triage.rigs).first(lab.toolchains.size()), jobs));
  Campaign::Options campaign{plan, std::move(triage), jobs};
  campaign.cases = options.cases.value_or(campaign.cases);
  campaign.duration = duration;
  if (options.fail_on_new) campaign.overtime = absl::Minutes(1);
  campaign.reduce_share = options.reduce_share;
  campaign.notify = [&](const std::string& message) { progress.Notify(message); };
  progress.Notify(Cat(before.settings.empty() ? "starting" : "resuming", " the campaign in ",
                      options.out, ": seed ", plan.seed, ", CUDA ", settings.at("toolchain"), ", ",
                      lab.arch.name(), ", ", campaign.jobs, " jobs"));
  if (!lab.gpu) progress.Notify(kNeedsGpuNotice);
  const absl::Status ended = Campaign(std::move(campaign), *store, stop).Run([&] {
    if (signals.Came()) stop = true;
    progress.Update([&] { return ProgressLine(store->Read().value_or(CampaignState{})); });
  });
  progress.Clear();

  ASSIGN_OR_RETURN(const CampaignState after, store->Read());
  std::cout << (json ? StatusJson(after) : StatusText(after));
  RETURN_IF_ERROR(ended);
  if (after.total("cases") == 0)
    std::cerr << "warning: the run was too short for any batch to finish, so nothing was judged\n";
  const std::string news = NewsOf(before, after);
  if (!options.fail_on_new || news.empty()) return kExitOk;
  std::cerr << "--fail-on-new: " << news << '\n';
  return kExitBugFound;
}

absl::StatusOr<ExitStatus> StatusCommand(const std::string& folder, bool json, bool coverage) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(folder, Store::kRead));
  ASSIGN_OR_RETURN(const CampaignState state, store->Read());
  if (json) {
    std::cout << StatusJson(state);
  } else {
    std::cout << (coverage ? CoverageText(state) : StatusText(state));
  }
  return kExitOk;
}

}  // namespace warpsmith
