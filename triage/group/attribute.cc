#include "triage/group/attribute.h"

#include <algorithm>

#include "generators/random.h"
#include "ir/status_macros.h"
#include "ir/verify.h"
#include "triage/group/neutralise.h"
#include "triage/group/probe.h"
#include "triage/reduce/edit.h"

namespace warpsmith {
namespace {

std::set<Site> SitesOf(const Cause& cause, const Flow& flow) {
  std::set<Site> sites;
  for (const Pattern& pattern : cause.patterns) sites.merge(SitesOf(pattern, flow));
  std::erase_if(sites, [&](const Site& site) { return !CanEdit(flow, site); });
  return sites;
}

// As many edits, of statements that are not next to those. Any edit changes how registers are
// allocated and code is scheduled, which is enough to hide some bugs.
std::set<Site> SitesElsewhere(const std::set<Site>& sites, const Flow& flow) {
  std::set<int> near;
  for (const Site& site : sites) {
    near.insert(site.statement);
    near.insert(flow[site.statement].origins.begin(), flow[site.statement].origins.end());
  }
  std::vector<Site> free;
  for (int i = 0; i < std::ssize(flow); ++i) {
    if (!near.contains(i) && !flow[i].is_copy && CanEdit(flow, {i, Cure::kHideResult}))
      free.push_back({i});
  }
  Random random(flow.size());
  std::set<Site> chosen;
  while (chosen.size() < std::min(sites.size(), free.size())) chosen.insert(random.Pick(free));
  return chosen;
}

bool BearsOn(const Cause& cause, const Build& build) {
  return build.route == Route::kCuda || !cause.verdict.starts_with("front end");
}

// What to drop for a pattern with no cure.
std::set<int> StatementsToDrop(const Cause& cause, const Pattern& pattern, const Build& build,
                               const Flow& flow) {
  if (cause.only_at.empty()) {
    // That would turn an op off.
    const bool is_whole_op = pattern.nodes.size() == 1 && pattern.nodes[0].traits.empty();
    return is_whole_op ? std::set<int>{} : MatchesOf(pattern, flow);
  }
  if (cause.only_at != Name(build.level)) return {};
  // The other levels still test it all, so this one may go without the copies that it trips on.
  std::set<int> dropped = MatchesOf(pattern, flow);
  const auto is_copy = [](const auto& node) { return node.label.starts_with("tma_"); };
  for (int i = 0; i < std::ssize(flow) && std::ranges::any_of(pattern.nodes, is_copy); ++i) {
    if (is_copy(flow[i])) dropped.insert(i);
  }
  return dropped;
}

}  // namespace

Causes CausesOf(const std::string& verdict, Causes causes) {
  // Each try of a cause that is not the right one faults the GPU again.
  const bool costly = IsCostlyToRepeat(Verdict::FromName(verdict));
  std::erase_if(causes, [&](const auto& cause) {
    return !MayShareACause(verdict, cause->verdict) || (costly && !cause->is_costly);
  });
  return causes;
}

absl::StatusOr<Attribution> Attribute(const Testbed& testbed, const Failure& failure,
                                      const Causes& causes) {
  const Case& test = failure.test;
  if (!test.neighbours.empty()) return Attribution{};
  const std::string site = FaultSiteOf(testbed, failure);
  for (const auto& cause : causes) {
    if (!cause->has_cure() && cause->fault_sites.contains(site)) return Attribution{cause->id};
  }
  const Flow flow = FlowOf(test.program);
  std::vector<std::pair<std::set<Site>, const Cause*>> suspects;
  std::set<Site> all;
  for (const auto& cause : CausesOf(failure.verdict.name(), causes)) {
    std::set<Site> sites = SitesOf(*cause, flow);
    all.insert(sites.begin(), sites.end());
    if (!sites.empty()) suspects.emplace_back(std::move(sites), cause.get());
  }
  if (suspects.empty()) return Attribution{};
  // The fewer edits cure it, the less likely that is chance.
  std::ranges::sort(suspects, {}, [](const auto& suspect) {
    return std::pair(suspect.first.size(), suspect.second->id);
  });

  std::vector<std::optional<Case>> cases = {Neutralised(test, all)};
  for (const auto& [sites, cause] : suspects) {
    cases.push_back(Neutralised(test, sites));
    cases.push_back(Neutralised(test, SitesElsewhere(sites, flow)));
  }
  ASSIGN_OR_RETURN(const std::vector<Probed> results,
                   Probe(testbed, cases, test.build, failure.verdict));
  if (results[0] == Probed::kFails) return Attribution{.cleared = std::move(cases[0])};
  std::optional<std::string> levels;
  for (size_t i = 0; i < suspects.size(); ++i) {
    if (results[(2 * i) + 1] != Probed::kPasses || results[(2 * i) + 2] != Probed::kFails) continue;
    if (!levels) {
      ASSIGN_OR_RETURN(levels, FailingLevels(testbed, failure));
    }
    const Cause& cause = *suspects[i].second;
    if (cause.levels.contains(levels.value_or(""))) return Attribution{cause.id};
  }
  return Attribution{};
}

bool HasPattern(const Program& program, const Causes& causes, bool with_cure) {
  const Flow flow = FlowOf(program);
  return std::ranges::any_of(causes, [&](const auto& cause) {
    if (with_cure) return !SitesOf(*cause, flow).empty();
    return std::ranges::any_of(cause->patterns, [&](const Pattern& pattern) {
      return !pattern.cure && !MatchesOf(pattern, flow).empty();
    });
  });
}

std::optional<Case> Avoiding(const Case& test, const Causes& causes) {
  if (causes.empty()) return std::nullopt;
  Flow flow = FlowOf(test.program);
  std::set<int, std::greater<>> dropped;  // Later ones go first, so the rest keep their numbers.
  for (const auto& cause : causes) {
    for (const Pattern& pattern : cause->patterns) {
      if (BearsOn(*cause, test.build) && !pattern.cure)
        dropped.merge(StatementsToDrop(*cause, pattern, test.build, flow));
    }
  }
  std::optional<Case> shorter;
  for (const int number : dropped)
    shorter = Replaced(std::move(shorter).value_or(test), number, {});
  if (shorter && !Verify(*shorter).ok()) shorter.reset();
  if (shorter) flow = FlowOf(shorter->program);
  std::set<Site> sites;
  for (const auto& cause : causes) {
    if (BearsOn(*cause, test.build)) sites.merge(SitesOf(*cause, flow));
  }
  return sites.empty() ? shorter : Neutralised(shorter ? *shorter : test, sites);
}

}  // namespace warpsmith
