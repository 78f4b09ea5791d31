#include "triage/evidence/good_build.h"

#include <algorithm>

#include "ptx/respell.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"

namespace warpsmith {

absl::StatusOr<std::optional<GoodBuild>> FindGoodBuild(const Testbed& testbed,
                                                       const Subject& subject, const Build& bad,
                                                       const Verdict& verdict,
                                                       const GoodBuild& workaround) {
  const bool front_end = verdict.stage == Stage::kFrontEnd;
  std::vector<GoodBuild> candidates;
  const auto respell = [&](const Respelling& how) {
    const absl::StatusOr<std::string> ptx = Respell(verdict.ptx, how);
    if (!front_end && !RouteOf(bad).MayWaitForEver(subject.Source(bad)) && ptx.ok() &&
        *ptx != verdict.ptx)
      candidates.push_back({bad.At(Level::kO0, kPtxLanguage), *ptx, std::string(how.name)});
  };
  // Without this one every level may have a race, and pass only by luck.
  respell(*std::ranges::find(kRespellings, Respelling::kSwapInLoop, &Respelling::changes));
  for (const Level level : {Level::kO0, Level::kO3, Level::kO1, Level::kDebug}) {
    const Build other = bad.At(level);
    const bool changes_front_end =
        (level == Level::kDebug) != (bad.level == Level::kDebug) || bad.level > Level::kDebug;
    if (other != bad && (level != Level::kDebug || bad.has_front_end()) &&
        (changes_front_end || !front_end))
      candidates.push_back({other});
  }
  if (const Build relinked = bad.At(Level::kDebug).Relinked();
      std::ranges::count(verdict.agrees, ToString(relinked)) > 0 || bad.Has(BuildOption::kLto))
    candidates.push_back({relinked});
  if (!workaround.source.empty()) candidates.push_back(workaround);
  if (subject.rewrite)
    candidates.push_back({bad, subject.rewrite->source, subject.rewrite->change});
  for (const Respelling& how : kRespellings) respell(how);
  for (GoodBuild& good : candidates) {
    ASSIGN_OR_RETURN(const Observation seen,
                     testbed.Observe(good.source.empty() ? subject.Source(bad) : good.source,
                                     good.build, subject.launches));
    if (ProbedOf(seen, subject, verdict) == Probed::kPasses) return std::move(good);
  }
  return std::nullopt;
}

}  // namespace warpsmith
