// The commands, after their flags are parsed. Each prints its results and gives its exit status.
#pragma once

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/check/examination.h"
#include "fuzz/suite/suite.h"
#include "support/json.h"
#include "support/parallel.h"
#include "triage/store/store.h"

namespace warpsmith::fuzz {

enum ExitStatus : uint8_t {
  kExitOk = 0,
  kExitBugFound = 1,
  kExitBadUsage = 2,
  kExitCannotJudge = 3
};
using CommandResult = absl::StatusOr<ExitStatus>;

inline void PrintJson(const Json& json) { std::cout << Dump(json) << '\n'; }

// Prints what a command has to say: `report` for --json, and otherwise `text`.
inline ExitStatus Answer(bool json, const Json& report, const std::string& text) {
  std::cout << (json ? Dump(report) + "\n" : text) << std::flush;
  return kExitOk;
}

struct FuzzOptions {
  std::string out = "warpsmith-out";
  std::string duration;
  std::optional<int64_t> cases;
  std::optional<uint64_t> seed;
  int jobs = AllowedCores();
  std::vector<std::string> routes;
  std::vector<std::string> features;
  std::string build;
  double baseline_share = 0.05;
  double reduce_share = 0.25;
  double audit_share = 0.02;
  std::vector<std::string> known;
  std::string avoid = "frequent";
  bool fail_on_new = false;
  std::string total;
  std::string shard;
  bool guided = false;
  std::optional<double> guided_share;
  std::string corpus;                // That guidance starts from.
  std::vector<std::string> kernels;  // The user's own, to be mutated.
};

struct GenOptions {
  uint64_t seed = 0;
  std::vector<std::string> features;
  std::string emit = "ir";
  std::string arch;
  std::string build;
};

struct SweepOptions {
  std::string pattern = "*";
  std::vector<std::string> spellings = {"ptx"};
  std::string out = "warpsmith-sweep";
  std::string record;
  int jobs = AllowedCores();
};

struct SassDoctorOptions {
  bool wanted = false;
  std::string out = "warpsmith-sass";
  std::string record;
  double record_share = 1;
  std::string replay;
};

struct ReduceOptions {
  std::string output;
  std::string duration;
};

struct ListOptions {
  std::vector<std::string> states;
  std::string verdict;
  std::string match;
  bool from_cpp = false;
  bool unfixed = false;
  bool unknown = false;
};

// What `bisect`, `export` and `corpus add` work on: with an id, the file is a campaign's folder.
struct Target {
  KernelOptions kernel;
  std::string id;
  ToolsetOptions toolset;
};

struct StoredFinding {
  std::unique_ptr<triage::Store> store;
  triage::FindingDetails details;
};
absl::StatusOr<StoredFinding> OpenFinding(const std::string& folder, const std::string& id,
                                          triage::Store::Access access);

// The finding's own case, as a file.
Target TargetOfCase(Target target, const triage::FindingDetails& details);

// If only a model has shown the finding, and the toolset has its compiler and a GPU for its target,
// runs it there and records what came of that.
absl::Status ConfirmStored(triage::Store& store, const std::string& id, const Toolset& toolset);
// The same if the file is the case.ws of a campaign's finding, in its own build.
absl::Status ConfirmIfFinding(const KernelFile& file);
// The same for all of a campaign's findings. It looks for a GPU only if one of them awaits it.
absl::Status ConfirmCampaign(const std::string& folder, ToolsetOptions toolset_options);
// With every installed toolchain, unless the flags name some.
absl::StatusOr<KernelFile> OpenFile(const Target& target);

struct CorpusOptions {
  std::string folder;  // Empty for the usual one.
  std::string name;
  std::string title;
  std::string junit;
  bool accept = false;
};

// As 90s, 5m or 8h. For ever if it is empty.
absl::StatusOr<absl::Duration> ParseDuration(const std::string& text,
                                             const char* flag = "--duration");

CommandResult ListToolchainsCommand(const ToolsetOptions& toolset_options, bool json);
// `fetcher` is pip, micromamba, or auto for the first that works.
CommandResult AddToolchainCommand(const std::string& version, const std::string& fetcher,
                                  bool json);
CommandResult EvalCommand(bool json);
CommandResult SweepCommand(const SweepOptions& options, const ToolsetOptions& toolset_options,
                           bool json);
CommandResult FuzzCommand(const FuzzOptions& options, const ToolsetOptions& toolset_options,
                          bool json);
CommandResult BenchCommand(FuzzOptions options, const ToolsetOptions& toolset_options, bool json);
// Into `options.out`, as is the campaign that the next one writes.
CommandResult WriteBundleCommand(FuzzOptions options, ToolsetOptions toolset_options, bool json);
CommandResult RunBundleCommand(const std::string& bundle, const FuzzOptions& options,
                               ToolsetOptions toolset_options, bool json);
CommandResult MergeCommand(const std::vector<std::string>& folders, const std::string& output,
                           const ToolsetOptions& toolset_options, bool json);
// With no files, it works off the queue of `options.out`.
CommandResult TriageCommand(const std::vector<std::string>& files, const FuzzOptions& options,
                            const KernelOptions& kernel, ToolsetOptions toolset_options, bool json);
CommandResult StatusCommand(const std::string& folder, bool json, bool coverage = false,
                            bool yield = false);
CommandResult GenCommand(const GenOptions& options);
CommandResult DoctorCommand(const ToolsetOptions& toolset_options, bool json);
CommandResult SassDoctorCommand(const SassDoctorOptions& doctor, FuzzOptions options,
                                ToolsetOptions toolset_options, bool json);

CommandResult ListCommand(const std::string& folder, const ListOptions& options, bool json);
CommandResult ShowCommand(const std::string& folder, const std::string& id, bool json);
// `link` is the report's address, or the id that it duplicates.
CommandResult MarkCommand(const std::string& folder, const std::string& id,
                          const std::string& state, std::string link, bool json);
CommandResult ReportCommand(const std::string& folder, const std::string& output, bool json);
CommandResult BisectCommand(const Target& target, int runs, bool json);
CommandResult ExportCommand(const Target& target, const std::string& output, bool json);
CommandResult CorpusAddCommand(const Target& target, const CorpusOptions& options, bool json);
CommandResult CorpusRunCommand(const CorpusOptions& options, const ToolsetOptions& toolset_options,
                               bool json);

// `input_set` counts from 1.
CommandResult RunCommand(KernelFile& file, size_t input_set, bool json);
struct CheckOptions {
  SuiteOptions suite;
  std::string junit;
};
CommandResult CheckCommand(const CheckOptions& options, KernelOptions kernel,
                           ToolsetOptions toolset, bool json);
CommandResult ReduceCommand(KernelFile& file, const ReduceOptions& options, bool json);

}  // namespace warpsmith::fuzz
