#include "triage/evidence/targets.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "ir/program/verify.h"
#include "ptx/rewrite/retarget.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// The kernel for a target. An error if there is none.
using SubjectFor = std::function<absl::StatusOr<oracles::Subject>(const ir::Build&)>;

absl::StatusOr<TargetResults> TryEachTarget(Configuration config, const ir::Build& own,
                                            const oracles::Verdict& verdict,
                                            const SubjectFor& subject_for) {
  TargetResults results;
  if (!verdict.is_bug() || verdict.kind == oracles::Verdict::kHang ||
      routes::RouteOf(own).traits.has_packages)
    return results;
  config.testbed = config.testbed.WithoutHardware();
  // It has no runs if the target could not be tried.
  const auto try_one = [&](const ir::Arch& target) -> absl::StatusOr<VersionResult> {
    ir::Build build = own;
    build.arch = target;
    const absl::StatusOr<oracles::Subject> subject = subject_for(build);
    if (!subject.ok()) return VersionResult{};
    absl::StatusOr<VersionResult> result = TryVersion(config, *subject, build, verdict, 1);
    if (absl::IsCancelled(result.status()) || absl::IsAborted(result.status())) return result;
    return result.value_or(VersionResult{});
  };
  if (ShownByOf(verdict) == ShownBy::kHardware) {
    ASSIGN_OR_RETURN(const VersionResult interpreted, try_one(own.arch));
    if (interpreted.failures == 0) return results;
  }
  std::vector<ir::Arch> targets = ir::EveryChip();
  if (std::ranges::count(targets, own.arch) == 0) targets.push_back(own.arch);
  std::ranges::sort(targets, {},
                    [](const ir::Arch& one) { return std::tie(one.number, one.suffix); });
  for (const ir::Arch& target : targets) {
    VersionResult result{.runs = 1, .failures = 1};
    if (target != own.arch) {
      ASSIGN_OR_RETURN(result, try_one(target));
    }
    if (result.runs > 0)
      (result.failures > 0 ? results.fails : results.passes).push_back(target.name());
  }
  return results;
}

}  // namespace

std::string TargetResults::text() const {
  if (fails.empty()) return "";
  return Cat("fails on ", absl::StrJoin(fails, " "), passes.empty() ? "" : "; passes on ",
             absl::StrJoin(passes, " "));
}

absl::StatusOr<TargetResults> TryTargets(const Configuration& config, const Failure& failure) {
  return TryEachTarget(config, failure.test.build, failure.verdict,
                       [&](const ir::Build& build) -> absl::StatusOr<oracles::Subject> {
                         ir::Case test = failure.test;
                         test.build = build;
                         RETURN_IF_ERROR(Verify(test));
                         return oracles::MakeSubject(test);
                       });
}

absl::StatusOr<TargetResults> TryTargets(const Configuration& config,
                                         const FailingSubject& failure) {
  // What C++ means may depend on the target.
  if (failure.build.has_front_end()) return TargetResults{};
  return TryEachTarget(
      config, failure.build, failure.verdict,
      [&](const ir::Build& build) -> absl::StatusOr<oracles::Subject> {
        oracles::Subject subject = failure.subject;
        ASSIGN_OR_RETURN(const ptx::Module module, ptx::ReadModule(subject.ptx));
        subject.ptx = Retarget(subject.ptx, module, build.arch, config.toolchain.ptx_version).ptx;
        return subject;
      });
}

}  // namespace warpsmith::triage
