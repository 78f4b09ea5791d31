// `doctor --sass`, which holds the SASS interpreter against the user's GPU or a record of one.

#include "fuzz/agreement/survey.h"
#include "fuzz/campaign/setup.h"
#include "fuzz/cli/progress.h"
#include "fuzz/cli/stop_signals.h"
#include "runtime/toolchain/search.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr OutputKind kRecordFile = {"warpsmith doctor", "#"};

CommandResult ReportTally(const Tally& tally, bool json) {
  Answer(json, tally.AsJson(), tally.AsText());
  if (tally.disagreements > 0) return kExitBugFound;
  if (tally.compared == 0) return absl::FailedPreconditionError("no kernel was compared");
  return kExitOk;
}

absl::StatusOr<Survey::Options> SurveyOptions(CampaignSetup& setup) {
  const Toolset& toolset = setup.toolset();
  const auto both_run = [&](const ir::Arch& arch) {
    return toolset.gpu->Runs(arch) && toolset.sass->Runs(arch);
  };
  if (!toolset.sass) return BadInput(runtime::kNoNvdisasm);
  if (std::ranges::none_of(toolset.targets, both_run))
    return BadInput("--sass: the ", toolset.gpu->info().name,
                    " and the interpreter do not both run ", toolset.arch.name());
  ASSIGN_OR_RETURN(const Campaign::Options campaign, setup.Prepare({}));
  Survey::Options survey{.plan = campaign.plan,
                         .interpreter = toolset.sass.get(),
                         .gpu = toolset.executors()[0],
                         .jobs = campaign.jobs,
                         .cases = campaign.cases};
  std::erase_if(survey.plan.targets, std::not_fn(both_run));
  for (const runtime::Compiler& compiler : toolset.compilers) survey.compilers.push_back(&compiler);
  return survey;
}

CommandResult ReplayRecords(const Path& file, int jobs, ToolsetOptions toolset_options, bool json) {
  ASSIGN_OR_RETURN(const std::vector<Json> records, ReadRecords(file));
  toolset_options.on = "cpu";
  ASSIGN_OR_RETURN(const Toolset toolset, Toolset::Open(toolset_options));
  if (!toolset.sass) return BadInput(runtime::kNoNvdisasm);
  std::map<std::string, absl::StatusOr<routes::ToolchainCompiler>> compilers;
  for (const Json& record : records) {
    const std::string name = record["toolchain"];
    if (compilers.contains(name)) continue;
    // A record may come from anyone, so it must not name a program to run.
    absl::StatusOr<runtime::Toolchain> toolchain = BadInput("found no toolchain ", Quoted(name));
    if (runtime::IsVersion(name) ||
        (routes::RouteOfPackage(name) != nullptr && !Contains(name, "/")))
      toolchain = routes::FindToolchain(name);
    if (toolchain.ok()) {
      compilers[name].emplace(toolset_options.RunnerFor(*toolchain));
    } else {
      compilers[name] = toolchain.status();
    }
  }
  std::mutex mutex;
  Tally tally;
  RETURN_IF_ERROR(ParallelFor(records.size(), jobs, [&](size_t i) -> absl::Status {
    const std::string name = records[i]["toolchain"];
    const absl::StatusOr<routes::ToolchainCompiler>& compiler = compilers.at(name);
    ASSIGN_OR_RETURN(const ir::Case test, routes::ParseCase(records[i]["ws"].get<std::string>()));
    Comparison comparison{Comparison::kNotBuilt, std::string(compiler.status().message())};
    if (compiler.ok()) {
      ASSIGN_OR_RETURN(comparison, Replay(records[i], *compiler, *toolset.sass));
    }
    // The GPU has run it, so the interpreter's fault can be held against its result.
    if (comparison.kind == Comparison::kWithheld && records[i]["gpu"][0].is_array())
      comparison = {Comparison::kDisagrees,
                    "it fails only on the interpreter: " + comparison.detail, 0, true};
    const std::lock_guard lock(mutex);
    if (comparison.kind == Comparison::kDisagrees)
      std::cerr << "disagreement: record " << i + 1 << "  " << comparison.detail << '\n';
    tally.Add(comparison, test.build, name);
    return absl::OkStatus();
  }));
  return ReportTally(tally, json);
}

}  // namespace

CommandResult SassDoctorCommand(const SassDoctorOptions& doctor, FuzzOptions options,
                                ToolsetOptions toolset_options, bool json) {
  if (!doctor.replay.empty())
    return ReplayRecords(doctor.replay, options.jobs, toolset_options, json);
  if (IsOneOf(toolset_options.on, {"cpu", "sass"}))
    return BadInput("--sass needs a GPU; leave out --on");
  if (options.duration.empty() && !options.cases) options.duration = "1m";
  ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(options.duration));
  RETURN_IF_ERROR(CheckFolder(doctor.out));
  if (!doctor.record.empty()) RETURN_IF_ERROR(CheckOutput(doctor.record, kRecordFile));
  options.avoid = "none";
  options.out.clear();
  toolset_options.on = "auto";

  Progress progress;
  std::atomic<bool> stop = false;
  const StopSignals signals(stop, [] { return kExitBadUsage; });
  CampaignSetup setup(options);
  RETURN_IF_ERROR(setup.Open(toolset_options, stop));
  if (!setup.toolset().gpu)
    return BadInput("--sass needs a GPU that runs ", setup.toolset().arch.name(),
                    ", or a file for --replay");
  ASSIGN_OR_RETURN(Survey::Options wanted, SurveyOptions(setup));
  wanted.duration = duration;
  wanted.out = doctor.out;
  wanted.record_share = doctor.record.empty() ? 0 : doctor.record_share;
  wanted.notify = [&](const std::string& message) { progress.Notify(message); };
  progress.Notify(Cat("holding the SASS interpreter against the GPU: seed ", wanted.plan.seed, ", ",
                      wanted.jobs, " jobs"));
  Survey survey(std::move(wanted), stop);
  absl::Status ended = survey.Run(
      [&] { progress.Update([&](bool /*live*/) { return survey.tally().ProgressText(); }); });
  progress.Clear();
  if (!doctor.record.empty())
    ended.Update(WriteOutput(doctor.record, survey.records(), kRecordFile));
  CommandResult result = ReportTally(survey.tally(), json);
  RETURN_IF_ERROR(ended);
  return result;
}

}  // namespace warpsmith::fuzz
