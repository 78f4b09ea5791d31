#include "triage/evidence/good_build.h"

#include <algorithm>

#include "ptx/respell.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"

namespace warpsmith::triage {

absl::StatusOr<std::optional<routes::GoodBuild>> FindGoodBuild(
    const oracles::Testbed& testbed, const oracles::Subject& subject, const ir::Build& bad,
    const oracles::Verdict& verdict, const routes::GoodBuild& workaround) {
  const bool front_end = verdict.stage == oracles::Stage::kFrontEnd;
  std::vector<routes::GoodBuild> candidates;
  const auto respell = [&](const ptx::Respelling& how) {
    const absl::StatusOr<std::string> ptx = Respell(verdict.ptx, how);
    if (!front_end && !routes::RouteOf(bad).MayWaitForEver(subject.Source(bad)) && ptx.ok() &&
        *ptx != verdict.ptx)
      candidates.push_back({bad.At(ir::Level::kO0, ir::kPtxLanguage), *ptx, std::string(how.name)});
  };
  // Without this one every level may have a race, and pass only by luck.
  respell(*std::ranges::find(ptx::kRespellings, ptx::Respelling::kSwapInLoop,
                             &ptx::Respelling::changes));
  for (const ir::Level level :
       {ir::Level::kO0, ir::Level::kO3, ir::Level::kO1, ir::Level::kDebug}) {
    const ir::Build other = bad.At(level);
    const bool changes_front_end =
        (level == ir::Level::kDebug) != (bad.level == ir::Level::kDebug) ||
        bad.level > ir::Level::kDebug;
    if (other != bad && (level != ir::Level::kDebug || bad.has_front_end()) &&
        (changes_front_end || !front_end))
      candidates.push_back({other});
  }
  if (const ir::Build relinked = bad.At(ir::Level::kDebug).Relinked();
      std::ranges::count(verdict.agrees, ToString(relinked)) > 0 || bad.Has(ir::BuildOption::kLto))
    candidates.push_back({relinked});
  if (!workaround.source.empty()) candidates.push_back(workaround);
  if (subject.rewrite)
    candidates.push_back({bad, subject.rewrite->source, subject.rewrite->change});
  for (const ptx::Respelling& how : ptx::kRespellings) respell(how);
  for (routes::GoodBuild& good : candidates) {
    ASSIGN_OR_RETURN(const oracles::Observation seen,
                     testbed.Observe(good.source.empty() ? subject.Source(bad) : good.source,
                                     good.build, subject.launches));
    if (ProbedOf(seen, subject, verdict) == Probed::kPasses) return std::move(good);
  }
  return std::nullopt;
}

}  // namespace warpsmith::triage
