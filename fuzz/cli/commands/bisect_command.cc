#include <algorithm>

#include "absl/strings/str_format.h"
#include "fuzz/cli/json.h"
#include "fuzz/cli/target.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

absl::StatusOr<std::vector<VersionResult>> BisectFile(const Target& target, int runs) {
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(target));
  ASSIGN_OR_RETURN(const Examination failing, FindFailure(file, "bisect"));
  std::cerr << failing.verdict.name() << " with " << file.Words(failing.build) << '\n';
  return TryEachToolchain(file, failing.build, failing.verdict, runs);
}

// What is known of toolchains that cannot be tried here stays.
absl::StatusOr<std::vector<VersionResult>> BisectFinding(Target target, int runs) {
  ASSIGN_OR_RETURN(const StoredFinding found, OpenFinding(target, Store::kAnnotate));
  const Dossier& dossier = found.dossier;
  target.kernel.file = Path(target.kernel.file) / dossier.finding.folder / "case.ws";
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(target));
  RETURN_IF_ERROR(file.toolset.AddCompilers());
  // Another compiler of the same version says nothing of the one that showed it.
  std::vector<Configuration> configs = file.toolset.configs();
  const Toolchain& own = dossier.environment.toolchain;
  const auto is_own = [&](const Configuration& config) {
    return config.toolchain.selector == own.selector;
  };
  if (!own.is_stock && std::ranges::none_of(configs, is_own)) {
    std::cerr << "it was found with " << own.selector
              << ", which is tried only if --toolchain names it\n";
    for (Configuration& config : configs) {
      if (config.toolchain.name() == own.name()) config.toolchain.label = "stock-" + own.name();
    }
  }
  Failure failure = dossier.reduced;
  failure.test.build = file.build;
  ASSIGN_OR_RETURN(std::vector<VersionResult> results, TryVersions(configs, failure, runs));
  if (std::ranges::count(results, 0, &VersionResult::runs) == std::ssize(results))
    return BadInput("no toolchain could be tried: ", results[0].toolchain, " ",
                    results[0].obstacle);
  if (file.build != dossier.reduced.test.build) return results;
  for (const VersionResult& old : dossier.explanation.versions) {
    const auto same = std::ranges::find(results, old.toolchain, &VersionResult::toolchain);
    if (same == results.end()) {
      results.push_back(old);
    } else if (same->runs == 0) {
      *same = old;
    }
  }
  SortByVersion(results);
  RETURN_IF_ERROR(found.store->findings().SaveVersions(dossier.finding, results));
  return results;
}

}  // namespace

absl::StatusOr<ExitStatus> BisectCommand(const Target& target, int runs, bool json) {
  ASSIGN_OR_RETURN(const std::vector<VersionResult> results,
                   target.id.empty() ? BisectFile(target, runs) : BisectFinding(target, runs));
  const Bisection found = Bisect(results);
  Json versions = Json::array();
  for (const VersionResult& result : results) {
    versions.push_back({{"toolchain", result.toolchain},
                        {"runs", result.runs},
                        {"failures", result.failures},
                        {"obstacle", result.obstacle}});
    if (!json) std::cout << absl::StreamFormat("%-14s %s\n", result.toolchain, result.text());
  }
  if (json) {
    PrintJson({{"last_good", found.last_good},
               {"first_bad", found.first_bad},
               {"first_fixed", found.first_fixed},
               {"versions", versions}});
  } else {
    std::cout << found.text() << '\n';
  }
  if (results.size() < 2) std::cerr << "`warpsmith toolchain add VERSION` fetches more to try\n";
  return kExitOk;
}

}  // namespace warpsmith
