#include <algorithm>

#include "absl/strings/str_format.h"
#include "fuzz/cli/commands/commands.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

absl::StatusOr<std::vector<triage::VersionResult>> BisectFile(const Target& target, int runs) {
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(target));
  ASSIGN_OR_RETURN(const Examination failing, FindFailure(file, "bisect"));
  std::cerr << failing.verdict.name() << " with " << file.Words(failing.build) << '\n';
  return TryEachToolchain(file, failing.build, failing.verdict, runs);
}

// What is known of toolchains that cannot be tried here stays.
absl::StatusOr<std::vector<triage::VersionResult>> BisectFinding(Target target, int runs) {
  ASSIGN_OR_RETURN(const auto found,
                   OpenFinding(target.kernel.file, target.id, triage::Store::kAnnotate));
  const triage::FindingDetails& details = found.details;
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(TargetOfCase(std::move(target), details)));
  RETURN_IF_ERROR(file.toolset.AddCompilers());
  // Another compiler of the same version says nothing of the one that showed it.
  std::vector<triage::Configuration> configs = file.toolset.configs();
  const runtime::Toolchain& own = details.environment.toolchain;
  const auto is_own = [&](const triage::Configuration& config) {
    return config.toolchain.selector == own.selector;
  };
  if (!own.is_stock && std::ranges::none_of(configs, is_own)) {
    std::cerr << "it was found with " << own.selector
              << ", which is tried only if --toolchain names it\n";
    for (triage::Configuration& config : configs) {
      if (config.toolchain.name() == own.name()) config.toolchain.label = "stock-" + own.name();
    }
  }
  ASSIGN_OR_RETURN(const auto subject, file.SubjectFor(0, file.build));
  const triage::FailingSubject failure{*subject, file.build, details.reduced.verdict};
  ASSIGN_OR_RETURN(std::vector<triage::VersionResult> results, TryVersions(configs, failure, runs));
  if (std::ranges::count(results, 0, &triage::VersionResult::runs) == std::ssize(results))
    return BadInput("no toolchain could be tried: ", results[0].toolchain, " ",
                    results[0].obstacle);
  if (file.build != details.reduced.test.build) return results;
  triage::KeepEarlierResults(details.explanation.versions, results);
  RETURN_IF_ERROR(found.store->findings().SaveVersions(details.finding, results));
  RETURN_IF_ERROR(ConfirmStored(*found.store, details.finding.id, file.toolset));
  return results;
}

}  // namespace

CommandResult BisectCommand(const Target& target, int runs, bool json) {
  ASSIGN_OR_RETURN(const std::vector<triage::VersionResult> results,
                   target.id.empty() ? BisectFile(target, runs) : BisectFinding(target, runs));
  const triage::Bisection found = triage::Bisect(results);
  Json report = {{"last_good", found.last_good},
                 {"first_bad", found.first_bad},
                 {"first_fixed", found.first_fixed},
                 {"versions", Json::array()}};
  std::string text;
  for (const triage::VersionResult& result : results) {
    report["versions"].push_back({{"toolchain", result.toolchain},
                                  {"runs", result.runs},
                                  {"failures", result.failures},
                                  {"obstacle", result.obstacle},
                                  {"shown_by", Name(result.shown_by)}});
    absl::StrAppendFormat(&text, "%-14s %s\n", result.toolchain, result.text());
  }
  Answer(json, report, Cat(text, found.text(), "\n"));
  if (results.size() < 2) std::cerr << "`warpsmith toolchain add VERSION` fetches more to try\n";
  return kExitOk;
}

}  // namespace warpsmith::fuzz
