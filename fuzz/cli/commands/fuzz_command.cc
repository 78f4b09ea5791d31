#include <iostream>

#include "fuzz/campaign/setup.h"
#include "fuzz/campaign/status_text.h"
#include "fuzz/cli/progress.h"
#include "fuzz/cli/stop_signals.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/confirm_findings.h"
#include "triage/known/known.h"
#include "triage/store/merge.h"

namespace warpsmith::fuzz {
namespace {

// Empty if a run found nothing new.
std::string NewsOf(const triage::CampaignState& before, const triage::CampaignState& after) {
  for (const triage::Finding& finding : after.findings) {
    const auto old = std::ranges::find(before.findings, finding.id, &triage::Finding::id);
    if (old == before.findings.end()) {
      if (finding.verdict.is_bug()) return Cat(finding.id, " is new");
    } else if (old->state == triage::FindingState::kFixed && finding.hits > old->hits) {
      return Cat(finding.id, " is marked fixed, and was hit again");
    }
  }
  return after.unfamiliar_bugs > before.unfamiliar_bugs
             ? "failures that may be new still wait; resume the campaign to triage them"
             : "";
}

ExitStatus SumUp(const FuzzOptions& options, const triage::CampaignState& before,
                 const triage::CampaignState& after, bool json) {
  std::cout << (json ? StatusJson(after) : StatusText(after)) << std::flush;
  const std::string news = NewsOf(before, after);
  if (!options.fail_on_new || news.empty()) return kExitOk;
  std::cerr << "--fail-on-new: " << news << '\n';
  return kExitBugFound;
}

// What the folder holds, or nothing.
triage::CampaignState StateOf(const Path& folder) {
  const absl::StatusOr<std::unique_ptr<triage::Store>> store =
      triage::Store::Open(folder, triage::Store::kRead);
  return store.ok() ? (*store)->Read().value_or(triage::CampaignState{}) : triage::CampaignState{};
}

absl::Status RunCampaign(const FuzzOptions& options, const ToolsetOptions& toolset_options,
                         std::atomic<bool>& stop, Progress& progress) {
  ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(options.duration));
  ASSIGN_OR_RETURN(const absl::Duration total, ParseDuration(options.total, "--total"));
  CampaignSetup setup(options);
  RETURN_IF_ERROR(setup.Open(toolset_options, stop));
  const auto notify = [&](const std::string& message) { progress.Notify(message); };
  std::unique_ptr<OwnKernels> own_kernels;
  if (!options.kernels.empty()) {
    ASSIGN_OR_RETURN(own_kernels, OwnKernels::Load(options.kernels, setup.toolset(), notify));
  }
  triage::Settings given = setup.settings();
  const bool is_shard = !given["shard"].empty() || !StateOf(options.out).settings["shard"].empty();
  const auto access = is_shard ? triage::Store::kRunShard : triage::Store::kRun;
  ASSIGN_OR_RETURN(const auto store, triage::Store::Open(options.out, access));
  if (store->was_rebuilt())
    progress.Notify(Cat("the database of ", options.out, " was lost or damaged, and has been ",
                        "rebuilt from the folder"));
  ASSIGN_OR_RETURN(const triage::CampaignState before, store->Read());
  ASSIGN_OR_RETURN(Campaign::Options campaign, setup.Prepare(before.settings));
  RETURN_IF_ERROR(store->progress().SaveSettings(setup.settings()));
  const Toolset& toolset = setup.toolset();
  RETURN_IF_ERROR(StudyFindingsWithNoCause(*store, toolset.configs(), options.jobs));
  if (const std::optional<runtime::DeviceInfo> gpu = toolset.gpu_info()) {
    ASSIGN_OR_RETURN(const auto news, ConfirmFindings(*store, campaign.triage.configs, *gpu));
    for (const std::string& one : news) progress.Notify(one);
  }
  campaign.duration = std::min(duration, total - absl::Milliseconds(before.total("milliseconds")));
  if (campaign.duration <= absl::ZeroDuration()) return absl::OkStatus();
  if (options.fail_on_new) campaign.overtime = absl::Minutes(1);
  campaign.notify = notify;
  campaign.own_kernels = own_kernels.get();
  progress.Notify(Cat(before.settings.empty() ? "starting" : "resuming", " the campaign in ",
                      options.out, ": seed ", campaign.plan.seed, ", ",
                      ToolchainsText(setup.settings().at("toolchain")), ", ",
                      TargetsText(setup.settings()), ", ", campaign.jobs, " jobs",
                      toolset.pool ? Cat(", ", toolset.other_gpus.size() + 1, " GPUs") : "",
                      campaign.guide != nullptr ? ", guided" : ""));
  for (const std::string& notice : NoticesOfUnrunTargets(toolset)) progress.Notify(notice);
  return Campaign(std::move(campaign), *store, stop).Run([&] {
    progress.Update([&](bool live) {
      const triage::CampaignState state = store->Read().value_or(triage::CampaignState{});
      return live ? LiveText(state) : ProgressLine(state);
    });
  });
}

}  // namespace

absl::StatusOr<absl::Duration> ParseDuration(const std::string& text, const char* flag) {
  absl::Duration duration = absl::InfiniteDuration();
  const bool parsed = text.empty() || absl::ParseDuration(text, &duration) ||
                      absl::ParseDuration(text + "s", &duration);
  if (!parsed || duration <= absl::ZeroDuration())
    return BadInput(flag, ": write it as 90s, 5m or 8h, not ", Quoted(text));
  return duration;
}

CommandResult FuzzCommand(const FuzzOptions& options, const ToolsetOptions& toolset_options,
                          bool json) {
  const triage::CampaignState before = StateOf(options.out);
  Progress progress;
  std::atomic<bool> stop = false;
  absl::Status ended;
  {
    const StopSignals signals(stop, [&] {
      progress.Clear();
      return SumUp(options, before, StateOf(options.out), json);
    });
    ended = RunCampaign(options, toolset_options, stop, progress);
  }
  progress.Clear();
  if (absl::IsCancelled(ended)) ended = absl::OkStatus();
  // An error that kept it from starting is all there is to say.
  if (!ended.ok() && !stop) return ended;
  const triage::CampaignState after = StateOf(options.out);
  const ExitStatus status = SumUp(options, before, after, json);
  RETURN_IF_ERROR(ended);
  if (after.total("cases") == 0)
    std::cerr << "warning: the run was too short for any batch to finish, so nothing was judged\n";
  return status;
}

CommandResult MergeCommand(const std::vector<std::string>& folders, const std::string& output,
                           const ToolsetOptions& toolset_options, bool json) {
  ASSIGN_OR_RETURN(const std::vector<std::string> warnings,
                   triage::Merge({folders.begin(), folders.end()}, output));
  for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
  RETURN_IF_ERROR(ConfirmCampaign(output, toolset_options));
  return StatusCommand(output, json);
}

CommandResult StatusCommand(const std::string& folder, bool json, bool coverage, bool yield) {
  ASSIGN_OR_RETURN(const auto store, triage::Store::Open(folder, triage::Store::kRead));
  ASSIGN_OR_RETURN(const triage::CampaignState state, store->Read());
  const auto table_of = coverage ? CoverageText : YieldText;
  const auto text_of = coverage || yield ? table_of : StatusText;
  std::cout << (json ? StatusJson(state) : text_of(state));
  return kExitOk;
}

}  // namespace warpsmith::fuzz
