#include "triage/known/attribute.h"

#include <algorithm>

#include "ir/ops/collectives.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "ir/program/verify.h"
#include "oracles/judge/compare.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "triage/evidence/probe.h"
#include "triage/pattern/neutralise.h"
#include "triage/reduce/passes.h"

namespace warpsmith::triage {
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
    if (!near.contains(i) && !flow[i].is_copy && CanEdit(flow, {i, Workaround::kHideResult}))
      free.push_back({i});
  }
  Random random(flow.size());
  std::set<Site> chosen;
  while (chosen.size() < std::min(sites.size(), free.size())) chosen.insert(random.Pick(free));
  return chosen;
}

ir::Case Without(ir::Case test, const std::set<int>& statements) {
  // Later ones go first, so that the rest keep their numbers.
  for (const int number : std::vector(statements.rbegin(), statements.rend()))
    test = Replaced(std::move(test), number, {});
  return test;
}

// Nothing if that would change a result, as it may in a loop. With other values, any bug may hide.
std::optional<ir::Case> WithLoadsFor(const ir::Case& test, const std::set<int>& statements) {
  std::optional<ir::Case> loaded = test;
  for (const int number : std::vector(statements.rbegin(), statements.rend())) {
    if (loaded) loaded = WithLoad(*loaded, number);
  }
  if (!loaded) return std::nullopt;
  const auto before = oracles::ExpectedResults(test);
  const auto after = oracles::ExpectedResults(*loaded);
  if (!before.ok() || !after.ok()) return std::nullopt;
  for (size_t launch = 0; launch < before->size(); ++launch) {
    std::vector<Bytes> buffers;
    for (const oracles::Cells& cells : (*after)[launch]) buffers.push_back(oracles::BitsOf(cells));
    if (!oracles::WrongBytes((*before)[launch], buffers).empty()) return std::nullopt;
  }
  return loaded;
}

// A failure's known pattern, and the cases that can prove it to be the cause.
struct Candidate {
  const Cause* cause;
  std::optional<ir::Case> neutralised;
  std::optional<ir::Case> control;
};

bool IsWholeOp(const Pattern& pattern) {
  return pattern.nodes.size() == 1 && pattern.nodes[0].traits.empty() &&
         (ir::OpTable::Get().Find(pattern.nodes[0].label) != nullptr ||
          ir::FindCollective(pattern.nodes[0].label) != nullptr);
}

// Of the patterns that no edit works around, so that their statements have to go. In a kernel that
// runs, that proves something only of an op that is wrong by itself.
std::set<int> LiveMatches(const Cause& cause, const Flow& flow, bool only_whole_ops) {
  std::set<int> matches;
  for (const Pattern& pattern : cause.patterns) {
    if (!pattern.workaround && (!only_whole_ops || IsWholeOp(pattern)))
      matches.merge(MatchesOf(pattern, flow));
  }
  return matches;
}

std::set<int> StatementsElsewhere(const std::set<int>& statements, const Cause& cause,
                                  const Flow& flow) {
  std::set<int> chosen;
  for (int i = static_cast<int>(flow.size()); i-- > 0 && chosen.size() < statements.size();) {
    const auto has_it = [&](const Pattern& pattern) {
      return std::ranges::any_of(pattern.nodes, [&](const PatternNode& node) {
        return FamilyOf(node.label) == flow[i].family;
      });
    };
    if (flow[i].statement->op() != nullptr && std::ranges::none_of(cause.patterns, has_it))
      chosen.insert(i);
  }
  return chosen;
}

// Those whose message is that of the failure, if it is a compiler's.
absl::StatusOr<Causes> PossibleCauses(const oracles::Testbed& testbed, const Failure& failure,
                                      const Causes& all) {
  Causes causes = CausesOf(oracles::VerdictClass::Of(failure.verdict), all);
  if (failure.verdict.built || causes.empty() || IsCostlyToRepeat(failure.verdict)) return causes;
  const ir::Case& test = failure.test;
  ASSIGN_OR_RETURN(
      const oracles::Observation seen,
      oracles::Compile(*testbed.compiler, routes::EmitModule(std::array{&test.program}, test.build),
                       test.build));
  const std::string message = runtime::MessageOf(seen.compiled.log);
  std::erase_if(causes,
                [&](const auto& cause) { return !runtime::SaysTheSame(cause->message, message); });
  return causes;
}

// Its levels and toolchains. One edit may hide two bugs, which then differ only in those.
absl::StatusOr<Cause> GatherEvidence(const oracles::Testbed& testbed,
                                     std::span<const Configuration> configs,
                                     FailingSubject failure) {
  ASSIGN_OR_RETURN(const Levels levels, FailingLevels(testbed, failure));
  Cause evidence{.levels = {levels}};
  std::vector<Configuration> others;
  for (const Configuration& config : configs) {
    if (config.testbed.compiler == testbed.compiler) {
      evidence.toolchains[config.toolchain.name()] = true;
    } else {
      others.push_back(config);
    }
  }
  if (others.empty() || IsCostlyToRepeat(failure.verdict)) return evidence;
  const ir::Build& build = failure.build;
  if (build.has_front_end() && !routes::RouteOf(build).traits.has_own_ptxas &&
      failure.verdict.stage != oracles::Stage::kFrontEnd) {
    ASSIGN_OR_RETURN(runtime::Compiled compiled,
                     testbed.compiler->CompileSource(failure.subject.source, build));
    failure.verdict.ptx = std::move(compiled.output);
  }
  ASSIGN_OR_RETURN(const std::vector<VersionResult> tried, TryVersions(others, failure, 1));
  evidence.toolchains.merge(FailsByToolchain(tried));
  return evidence;
}

bool BearsOn(const Cause& cause, const ir::Build& build) {
  return build.has_front_end() || cause.verdict.stage != oracles::Stage::kFrontEnd;
}

// What to drop for a pattern with no workaround.
std::set<int> StatementsToDrop(const Cause& cause, const Pattern& pattern, const ir::Build& build,
                               const Flow& flow) {
  if (!cause.only_at) {
    // No kernel can do without its loads and stores.
    const bool is_plain = pattern.nodes.size() == 1 && pattern.nodes[0].traits.empty();
    return is_plain && !IsWholeOp(pattern) ? std::set<int>{} : MatchesOf(pattern, flow);
  }
  if (cause.only_at != build.level) return {};
  // The other levels still test it all, so this one may go without the copies that it trips on.
  std::set<int> dropped = MatchesOf(pattern, flow);
  const auto is_copy = [](const auto& node) { return node.label.starts_with("tma_"); };
  for (int i = 0; i < std::ssize(flow) && std::ranges::any_of(pattern.nodes, is_copy); ++i) {
    if (is_copy(flow[i])) dropped.insert(i);
  }
  return dropped;
}

}  // namespace

Causes CausesOf(oracles::VerdictClass verdict, Causes causes) {
  // Each try of a cause that is not the right one faults the GPU again.
  const bool costly = IsCostlyToRepeat(verdict.verdict());
  std::erase_if(causes, [&](const auto& cause) {
    return !MayShareACause(verdict, cause->verdict) || (costly && !cause->is_costly);
  });
  return causes;
}

absl::StatusOr<Attribution> Attribute(const oracles::Testbed& testbed,
                                      std::span<const Configuration> configs,
                                      const Failure& failure, const Causes& causes) {
  const ir::Case& test = failure.test;
  if (!test.neighbours.empty()) return Attribution{};
  std::string site;
  if (failure.verdict.kind == oracles::Verdict::kCrash) {
    ASSIGN_OR_RETURN(const FailingSubject crashing, SubjectOf(failure));
    site = FaultSiteOf(testbed, crashing);
  }
  for (const auto& cause : causes) {
    if (cause->fault_sites.contains(site)) return Attribution{cause->id};
  }
  ASSIGN_OR_RETURN(const Causes possible, PossibleCauses(testbed, failure, causes));
  const Flow flow = FlowOf(test.program);
  std::vector<Candidate> candidates;
  std::set<int> all_dropped;
  for (const auto& cause : possible) {
    std::set<Site> sites = SitesOf(*cause, flow);
    std::set<int> dropped =
        site.empty() ? LiveMatches(*cause, flow, failure.verdict.built) : std::set<int>{};
    if (!sites.empty()) {
      candidates.push_back(
          {cause.get(), Neutralised(test, sites), Neutralised(test, SitesElsewhere(sites, flow))});
    } else if (!dropped.empty() && failure.verdict.built) {
      for (const int statement : dropped) sites.insert({statement});
      candidates.push_back({cause.get(), WithLoadsFor(test, dropped),
                            Neutralised(test, SitesElsewhere(sites, flow))});
      all_dropped.merge(dropped);
    } else if (!dropped.empty()) {
      candidates.push_back({cause.get(), Without(test, dropped),
                            Without(test, StatementsElsewhere(dropped, *cause, flow))});
      all_dropped.merge(dropped);
    }
  }
  if (candidates.empty()) return Attribution{};

  // Statements keep their numbers only until some go, so the sites are sought again.
  const ir::Case shorter = Without(test, all_dropped);
  const Flow shorter_flow = FlowOf(shorter.program);
  std::set<Site> all_sites;
  for (const Candidate& one : candidates) all_sites.merge(SitesOf(*one.cause, shorter_flow));
  std::vector<std::optional<ir::Case>> cases = {Neutralised(shorter, all_sites)};
  for (const Candidate& one : candidates) cases.insert(cases.end(), {one.neutralised, one.control});
  ASSIGN_OR_RETURN(const std::vector<Probed> results,
                   ProbeEach(testbed, cases, test.build, failure.verdict));
  if (results[0] == Probed::kFails) return Attribution{.cleared = std::move(cases[0])};
  std::optional<Cause> evidence;
  std::vector<std::string> proven;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (results[(2 * i) + 1] != Probed::kPasses || results[(2 * i) + 2] != Probed::kFails) continue;
    if (!evidence) {
      ASSIGN_OR_RETURN(FailingSubject subject, SubjectOf(failure));
      ASSIGN_OR_RETURN(evidence, GatherEvidence(testbed, configs, std::move(subject)));
    }
    const Cause& cause = *candidates[i].cause;
    if (evidence && std::ranges::includes(cause.levels, evidence->levels) &&
        (cause.verdict.kind == oracles::Verdict::kFlaky ||
         OutcomesAgree(cause.toolchains, evidence->toolchains)))
      proven.push_back(cause.id);
  }
  // One edit may work around two bugs, and then only a reduction can tell which it is.
  return Attribution{proven.size() == 1 ? proven[0] : ""};
}

bool HasPattern(const ir::Program& program, const Causes& causes, bool with_workaround) {
  const Flow flow = FlowOf(program);
  return std::ranges::any_of(causes, [&](const auto& cause) {
    return with_workaround ? !SitesOf(*cause, flow).empty()
                           : !LiveMatches(*cause, flow, false).empty();
  });
}

std::optional<ir::Case> Avoiding(const ir::Case& test, const Causes& causes) {
  if (causes.empty()) return std::nullopt;
  Flow flow = FlowOf(test.program);
  std::set<int> dropped;
  for (const auto& cause : causes) {
    for (const Pattern& pattern : cause->patterns) {
      if (BearsOn(*cause, test.build) && !pattern.workaround)
        dropped.merge(StatementsToDrop(*cause, pattern, test.build, flow));
    }
  }
  std::optional<ir::Case> shorter;
  if (!dropped.empty()) shorter = Without(test, dropped);
  if (shorter && !Verify(*shorter).ok()) shorter.reset();
  if (shorter) flow = FlowOf(shorter->program);
  std::set<Site> sites;
  for (const auto& cause : causes) {
    if (BearsOn(*cause, test.build)) sites.merge(SitesOf(*cause, flow));
  }
  return sites.empty() ? shorter : Neutralised(shorter ? *shorter : test, sites);
}

}  // namespace warpsmith::triage
