// Which toolchains have a bug.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "triage/evidence/shown_by.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

inline constexpr int kRunsOfAVersion = 3;  // Unless the user says.

struct Configuration {
  runtime::Toolchain toolchain;
  oracles::Testbed testbed;

  // If not, the error says what the toolchain lacks.
  absl::Status Takes(const oracles::Subject& subject, const ir::Build& build) const;
};

struct VersionResult {
  std::string toolchain;
  int runs = 0;  // 0 if it could not be tried.
  int failures = 0;
  std::string obstacle = {};  // Why not.
  ShownBy shown_by = ShownBy::kCompiler;

  // As "fails 3 of 3", "passes 3 of 3" or the obstacle.
  std::string text() const;
};

// Builds the subject once, and runs it `runs` times. Of `like`, the verdict that is being traced,
// it needs only the kind and the stage.
absl::StatusOr<VersionResult> TryVersion(const Configuration& config,
                                         const oracles::Subject& subject, const ir::Build& build,
                                         const oracles::Verdict& like, int runs);
// Oldest first, and those that are no release of CUDA last.
absl::StatusOr<std::vector<VersionResult>> TryVersions(std::span<const Configuration> configs,
                                                       const FailingSubject& failure, int runs);
// Adds to new results what is known from before. Nothing replaces what hardware showed but
// hardware, and if the interpreter misses a failure of that, its passes say nothing.
void KeepEarlierResults(const std::vector<VersionResult>& earlier,
                        std::vector<VersionResult>& results);
void SortByVersion(std::vector<VersionResult>& results);
// For each toolchain that could be tried, whether it fails.
std::map<std::string, bool> FailsByToolchain(const std::vector<VersionResult>& results);

// Among the releases that were tried; each is empty if there is none.
struct Bisection {
  std::string last_good;
  std::string first_bad;
  std::string first_fixed;

  std::string text() const;
};
Bisection Bisect(const std::vector<VersionResult>& sorted);

}  // namespace warpsmith::triage
