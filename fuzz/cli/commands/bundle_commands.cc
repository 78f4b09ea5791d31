#include <iostream>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "fuzz/bundles/bundle_format.h"
#include "fuzz/bundles/bundled_module.h"
#include "fuzz/campaign/setup.h"
#include "ir/ws/ws_format.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr int64_t kUsualCases = 4096;
constexpr const char* kVerdictsFolder = "verdicts";

absl::Status CompileBatch(const Campaign::Options& campaign, BatchOrder order, const Path& bundle) {
  const int64_t number = order.assignment.batch;
  if (const auto old = ReadBatch(BatchFile(bundle, number));
      old.ok() && old->totals.contains("cases") && old->totals.at("cases") >= order.end)
    return absl::OkStatus();
  const triage::Configuration& config = campaign.triage.configs[order.assignment.toolchain];
  order.keeps_modules = true;
  order.assignment.builds.resize(1);
  // The machine code is for the other machine to judge, which may have the hardware.
  oracles::Testbed testbed = config.testbed;
  testbed.executors.clear();
  ASSIGN_OR_RETURN(BatchResult result, RunBatch(testbed, order));
  for (BuiltModule& module : result.modules)
    RETURN_IF_ERROR(AddBaseline(*config.testbed.compiler, module));
  result.totals["toolchain_" + config.toolchain.name()] = order.end;
  std::cerr << Cat("batch ", number, ": ", order.end, " cases, ", result.failures.size(),
                   " failing\n");
  return WriteBatch(bundle, {number, config.toolchain.name(), result.totals, result.failures,
                             std::move(result.modules)});
}

// For a person, and for `check` and `reduce` on a machine that lacks the campaign's compilers.
// Gives the folder that it went to, which is another if a person's files are in the way.
absl::StatusOr<Path> WriteFailure(const Path& campaign, const std::string& name,
                                  const triage::Failure& failure) {
  const auto& [test, verdict, toolchain, traits] = failure;
  const std::string agrees =
      verdict.agrees.empty() ? "" : Cat("right in: ", absl::StrJoin(verdict.agrees, "; "), "\n");
  const Files files = {
      {"case.ws", PrintCase(test)},
      {"module.ptx", verdict.ptx},
      {"verdict.txt", Cat(verdict.name(), "\n", toolchain, ", ", ToString(test.build), "\n",
                          verdict.detail, "\n", agrees)}};
  OutputFolder folder = FreeFolder(campaign / kVerdictsFolder / name, "verdict", files);
  RETURN_IF_ERROR(folder.Write(files, campaign));
  return folder.path();
}

absl::Status RunBatchFile(const Path& file, const oracles::Testbed& testbed, triage::Store& store) {
  ASSIGN_OR_RETURN(BundledBatch batch, ReadBatch(file));
  const int64_t cases = batch.totals["cases"];
  ASSIGN_OR_RETURN(const int64_t done, store.progress().CasesDone(batch.number));
  if (done > 0) return absl::OkStatus();
  BatchResult result{std::move(batch.totals), std::move(batch.failures)};
  for (const BuiltModule& module : batch.modules)
    RETURN_IF_ERROR(RunModule(testbed, module, result));
  for (size_t i = 0; i < result.failures.size(); ++i) {
    triage::Failure& failure = result.failures[i];
    failure.toolchain = batch.toolchain;
    ASSIGN_OR_RETURN(const Path folder,
                     WriteFailure(store.folder(), Cat(batch.number, "-", i), failure));
    std::cerr << Cat(failure.verdict.name(), ": ", folder.string(), "\n");
  }
  return store.RecordBatch(batch.number, cases, result.totals, result.failures);
}

// The campaign is the bundle's own, so that `fuzz` can resume it.
absl::Status AdoptSettings(triage::Settings settings, bool on_gpu, triage::Store& store) {
  settings["on"] = on_gpu ? "gpu" : "cpu";
  ASSIGN_OR_RETURN(const triage::CampaignProgress before, store.progress().Read());
  if (!before.settings.empty() && before.settings != settings)
    return BadInput(store.folder().string(),
                    " holds another campaign than the bundle's; use another --out");
  return store.progress().SaveSettings(settings);
}

}  // namespace

CommandResult WriteBundleCommand(FuzzOptions options, ToolsetOptions toolset_options, bool json) {
  const Path bundle = options.out;
  toolset_options.on = "cpu";
  if (toolset_options.targets.empty()) toolset_options.targets = {ir::Arch{}.name()};
  options.avoid = "known";
  const std::atomic<bool> never = false;
  CampaignSetup setup(options);
  RETURN_IF_ERROR(setup.Open(toolset_options, never));
  // Its settings are settled as a campaign's are, also against those of a bundle that was begun.
  const absl::StatusOr<triage::Settings> begun = ReadBundleSettings(bundle);
  if (!absl::IsNotFound(begun.status())) RETURN_IF_ERROR(begun.status());
  ASSIGN_OR_RETURN(const Campaign::Options campaign,
                   setup.Prepare(begun.value_or(triage::Settings{})));
  const int64_t cases = options.cases.value_or(kUsualCases);
  RETURN_IF_ERROR(CheckBatchFiles(bundle, BatchesOf(cases)));
  if (!begun.ok()) RETURN_IF_ERROR(WriteBundleSettings(bundle, setup.settings()));

  ASSIGN_OR_RETURN(const BatchSchedule schedule, BatchSchedule::Make(campaign.plan));
  const triage::Causes known = SharedCauses(campaign.triage.known);
  RETURN_IF_ERROR(ParallelFor(BatchesOf(cases), campaign.jobs, [&](size_t number) {
    const auto batch = static_cast<int64_t>(number);
    return CompileBatch(campaign, {schedule.At(batch), 0, CasesIn(batch, cases), known}, bundle);
  }));
  const uint64_t seed = campaign.plan.seed;
  return Answer(json, {{"bundle", options.out}, {"cases", cases}, {"seed", seed}},
                Cat("compiled ", cases, " cases of seed ", seed, " into ", options.out, "\n"));
}

CommandResult RunBundleCommand(const std::string& bundle, const FuzzOptions& options,
                               ToolsetOptions toolset_options, bool json) {
  ASSIGN_OR_RETURN(triage::Settings settings, ReadBundleSettings(bundle));
  RETURN_IF_ERROR(CheckFolder(Path(options.out) / kVerdictsFolder));
  toolset_options.targets = {settings["arch"]};
  ASSIGN_OR_RETURN(Toolset toolset, Toolset::Open(toolset_options));
  // A bundle runs with no compiler, so only one that a flag names must be there.
  const absl::Status has_compiler = toolset.AddCompilers();
  if (!toolset_options.toolchains.empty()) RETURN_IF_ERROR(has_compiler);
  RETURN_IF_ERROR(toolset.AddOtherGpus());
  const oracles::Testbed testbed =
      has_compiler.ok() ? toolset.testbed() : oracles::Testbed{nullptr, toolset.executors()};
  {
    ASSIGN_OR_RETURN(const auto store, triage::Store::Open(options.out, triage::Store::kRun));
    RETURN_IF_ERROR(AdoptSettings(settings, toolset.gpu != nullptr, *store));
    const std::vector<Path> files = BatchFiles(bundle);
    const absl::Time start = absl::Now();
    RETURN_IF_ERROR(ParallelFor(files.size(), options.jobs,
                                [&](size_t i) { return RunBatchFile(files[i], testbed, *store); }));
    RETURN_IF_ERROR(store->progress().AddTotals(
        {{"milliseconds", absl::ToInt64Milliseconds(absl::Now() - start)}}));
    ASSIGN_OR_RETURN(const triage::CampaignState state, store->Read());
    std::cerr << state.total("bundled_cases_run") << " cases ran on the "
              << (toolset.gpu                                    ? "GPU"
                  : toolset.WhyNothingRuns(toolset.arch).empty() ? "SASS interpreter"
                                                                 : "emulator")
              << '\n';
    for (const std::string& notice : NoticesOfUnrunTargets(toolset)) std::cerr << notice << '\n';
  }
  return StatusCommand(options.out, json);
}

}  // namespace warpsmith::fuzz
