#include "triage/evidence/targets.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "ir/program/verify.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// It has no runs if the target could not be tried.
absl::StatusOr<VersionResult> TryTarget(const Configuration& config, const Failure& failure,
                                        const ir::Arch& target) {
  ir::Case test = failure.test;
  test.build.arch = target;
  if (!Verify(test).ok()) return VersionResult{};
  const absl::StatusOr<oracles::Subject> subject = oracles::MakeSubject(test);
  if (!subject.ok()) return VersionResult{};
  absl::StatusOr<VersionResult> result =
      TryVersion(config, *subject, test.build, failure.verdict, 1);
  if (absl::IsCancelled(result.status()) || absl::IsAborted(result.status())) return result;
  return result.value_or(VersionResult{});
}

}  // namespace

std::string TargetResults::text() const {
  if (fails.empty()) return "";
  return Cat("fails on ", absl::StrJoin(fails, " "), passes.empty() ? "" : "; passes on ",
             absl::StrJoin(passes, " "));
}

absl::StatusOr<TargetResults> TryTargets(Configuration config, const Failure& failure) {
  const ir::Build& own = failure.test.build;
  TargetResults results;
  if (!failure.verdict.is_bug() || failure.verdict.kind == oracles::Verdict::kHang ||
      routes::RouteOf(own).traits.has_packages)
    return results;
  config.testbed = config.testbed.WithoutHardware();
  if (ShownByOf(failure.verdict) == ShownBy::kHardware) {
    ASSIGN_OR_RETURN(const VersionResult interpreted, TryTarget(config, failure, own.arch));
    if (interpreted.failures == 0) return results;
  }
  std::vector<ir::Arch> targets = ir::EveryChip();
  if (std::ranges::count(targets, own.arch) == 0) targets.push_back(own.arch);
  std::ranges::sort(targets, {},
                    [](const ir::Arch& one) { return std::tie(one.number, one.suffix); });
  for (const ir::Arch& target : targets) {
    VersionResult result{.runs = 1, .failures = 1};
    if (target != own.arch) {
      ASSIGN_OR_RETURN(result, TryTarget(config, failure, target));
    }
    if (result.runs > 0)
      (result.failures > 0 ? results.fails : results.passes).push_back(target.name());
  }
  return results;
}

}  // namespace warpsmith::triage
