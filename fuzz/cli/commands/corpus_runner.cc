#include "fuzz/cli/commands/corpus_runner.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "fuzz/check/kernel_file.h"
#include "ir/program/verify.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// One entry for one target.
struct EntryRun {
  const triage::CorpusEntry& entry;
  std::optional<ir::Arch> target;  // Nothing for its own.
  EntryResults results = {};
};

bool HasOwnTarget(const EntryRun& run) {
  return !run.target || OwnTargetOf(run.entry).value_or(ir::Arch{}) == *run.target;
}

// `subjects` has one for each toolchain, or one for all.
absl::Status JudgeWithEach(EntryRun& run, const Toolset& toolset,
                           const std::vector<oracles::Subject>& subjects, const ir::Build& build) {
  for (const triage::Configuration& config : toolset.configs()) {
    const oracles::Subject& subject = subjects[subjects.size() == 1 ? 0 : run.results.size()];
    const absl::Time start = absl::Now();
    ASSIGN_OR_RETURN(run.results.emplace_back(),
                     Judge(run.entry, config, subject, build, HasOwnTarget(run)));
    run.results.back().seconds = absl::ToDoubleSeconds(absl::Now() - start);
  }
  return absl::OkStatus();
}

// An entry that is beyond the emulator or a target must not hide what the others show.
absl::Status SkipFor(const absl::Status& why) { return absl::UnimplementedError(why.message()); }

absl::Status RunWsEntry(EntryRun& run, const Toolset& toolset) {
  ASSIGN_OR_RETURN(const std::string text, ReadSource(run.entry.file));
  ASSIGN_OR_RETURN(ir::Case test, routes::ParseCase(text));
  if (!run.entry.build.empty()) {
    ASSIGN_OR_RETURN(test.build, routes::ParseBuild(ir::BuildWords(run.entry.build)));
    RETURN_IF_ERROR(Verify(test));
  }
  test.build.arch = run.target.value_or(test.build.arch);
  if (const absl::Status fits = Verify(test); !fits.ok()) return SkipFor(fits);
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(test));
  return JudgeWithEach(run, toolset, {subject}, test.build);
}

absl::Status RunForeignEntry(EntryRun& run, ToolsetOptions toolset_options) {
  const triage::CorpusEntry& entry = run.entry;
  // The file must be sound for its own target, and may lack anything on another.
  const auto excuse = [&](const absl::Status& status) {
    return absl::IsInvalidArgument(status) && !HasOwnTarget(run) ? SkipFor(status) : status;
  };
  toolset_options.nvrtc_options = entry.options;
  if (run.target) toolset_options.targets = {run.target->name()};
  absl::StatusOr<KernelFile> file = KernelFile::Load(
      {.file = entry.file, .build = entry.build, .fuses_by_default = false}, toolset_options);
  if (!file.ok()) return excuse(file.status());
  RETURN_IF_ERROR(file->toolset.AddCompilers());
  std::vector<oracles::Subject> subjects(file->toolset.toolchains.size());
  for (size_t i = 0; i < subjects.size(); ++i) {
    if (!routes::Supports(file->toolset.toolchains[i], file->build).ok()) continue;
    const auto made = file->SubjectFor(i, file->build);
    if (!made.ok()) return excuse(made.status());
    subjects[i] = **made;
  }
  return JudgeWithEach(run, file->toolset, subjects, file->build);
}

absl::Status Settle(EntryRun& run, const absl::Status& status,
                    const std::vector<runtime::Toolchain>& toolchains) {
  const Path& file = run.entry.file;
  if (!absl::IsUnimplemented(status))
    return WithContext(status,
                       absl::StartsWith(status.message(), file.string()) ? "" : file.string());
  const ir::Arch target = run.target.value_or(OwnTargetOf(run.entry).value_or(ir::Arch{}));
  run.results.clear();
  for (const runtime::Toolchain& toolchain : toolchains) {
    run.results.push_back({.entry = file.filename(),
                           .toolchain = toolchain.name(),
                           .outcome = triage::EntryResult::kSkipped,
                           .detail = std::string(status.message()),
                           .venue = {target.name(), HasOwnTarget(run)}});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<EntryResults>> RunEntries(
    const std::vector<triage::CorpusEntry>& entries, const std::vector<ir::Arch>& targets,
    ToolsetOptions toolset_options) {
  std::vector<EntryRun> runs;
  for (const triage::CorpusEntry& entry : entries) {
    if (targets.empty()) runs.push_back({entry, std::nullopt});
    for (const ir::Arch& target : targets) runs.push_back({entry, target});
  }
  // The GPU is kept whatever it runs, as each entry may have another target.
  toolset_options.targets.clear();
  std::vector<runtime::Toolchain> toolchains;
  {
    ASSIGN_OR_RETURN(Toolset toolset, Toolset::Open(toolset_options));
    RETURN_IF_ERROR(toolset.AddCompilers());
    toolchains = toolset.toolchains;
    toolset_options.on = toolset.gpu ? "auto" : "cpu";
    const bool compiles_cuda = std::ranges::any_of(toolchains, &runtime::Toolchain::compiles_cuda);
    RETURN_IF_ERROR(ParallelFor(runs.size(), AllowedCores(), [&](size_t i) {
      const Path extension = runs[i].entry.file.extension();
      absl::Status status;
      if (extension == ".ws") status = RunWsEntry(runs[i], toolset);
      if (extension == ".cu" && !compiles_cuda)
        status = SkipFor(toolchains[0].Lacks("front end for CUDA C++"));
      return Settle(runs[i], status, toolchains);
    }));
  }
  std::vector<EntryResults> results(entries.size());
  for (EntryRun& run : runs) {
    // Each of these opens the GPU for itself, and only one may have it at a time.
    if (run.results.empty())
      RETURN_IF_ERROR(Settle(run, RunForeignEntry(run, toolset_options), toolchains));
    EntryResults& of_entry = results[&run.entry - entries.data()];
    of_entry.insert(of_entry.end(), run.results.begin(), run.results.end());
  }
  return results;
}

}  // namespace warpsmith::fuzz
