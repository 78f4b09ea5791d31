#include "triage/evidence/diagnose.h"

#include <algorithm>

#include "support/status_macros.h"
#include "triage/evidence/probe.h"
#include "triage/pattern/family.h"
#include "triage/pattern/neutralise.h"

namespace warpsmith::triage {
namespace {

// Each edit that does not help hangs the compiler or faults the GPU again.
constexpr size_t kMostCostlyEdits = 6;
constexpr size_t kMostEdits = 256;

absl::StatusOr<std::vector<Site>> FindWorkarounds(const oracles::Testbed& testbed,
                                                  const Failure& reduced, const Flow& flow) {
  std::vector<Site> sites;
  if (!reduced.test.neighbours.empty()) return sites;
  for (const Workaround workaround : {Workaround::kBranch, Workaround::kHideSteps,
                                      Workaround::kHideResult, Workaround::kHideConstant}) {
    for (int statement = 0; statement < std::ssize(flow); ++statement) {
      for (int i = 0; i < (workaround == Workaround::kHideConstant ? ir::kMaxOperands : 1); ++i) {
        if (CanEdit(flow, {statement, workaround, i})) sites.push_back({statement, workaround, i});
      }
    }
  }
  sites.resize(
      std::min(sites.size(), IsCostlyToRepeat(reduced.verdict) ? kMostCostlyEdits : kMostEdits));
  // A result that changes between runs may be right by luck.
  for (int round = 0; round < (reduced.verdict.kind == oracles::Verdict::kFlaky ? 3 : 1); ++round) {
    std::vector<std::optional<ir::Case>> edited;
    edited.reserve(sites.size());
    for (const Site& site : sites) edited.push_back(Neutralised(reduced.test, {site}));
    ASSIGN_OR_RETURN(const std::vector<Probed> results,
                     ProbeEach(testbed, edited, reduced.test.build, reduced.verdict));
    for (auto i = std::ssize(sites); i-- > 0;) {
      if (results[i] != Probed::kPasses) sites.erase(sites.begin() + i);
    }
  }
  const auto drop_unless_all = [&](const auto& is_weak) {
    if (!std::ranges::all_of(sites, is_weak)) std::erase_if(sites, is_weak);
  };
  // A parameter is mostly just one of the values that all threads share.
  drop_unless_all([&](const Site& site) {
    return site.workaround == Workaround::kHideConstant &&
           !MayFold(flow[site.statement].constants[site.operand]);
  });
  // A copy mostly just passes on the value that matters.
  drop_unless_all([&](const Site& site) { return flow[site.statement].is_copy; });
  return sites;
}

// All that does something: loads, stores and control flow count only where there is nothing else.
std::set<int> WorkingStatements(const Flow& flow) {
  std::array<std::set<int>, 3> by_rank;
  for (int i = 0; i < std::ssize(flow); ++i) {
    const ir::Statement& statement = *flow[i].statement;
    if (flow[i].is_copy) continue;
    const bool steers = statement.is_control() || statement.Is<ir::CallStmt>();
    const bool carries = statement.Is<ir::AccessStmt>() || flow[i].label.starts_with("mov.");
    by_rank[carries ? 2 : steers ? 1 : 0].insert(i);
  }
  for (const std::set<int>& statements : by_rank) {
    if (!statements.empty()) return statements;
  }
  return {};
}

// Only the one that does more than to make or use a predicate, or else than to store it, if there
// is just one.
std::set<int> WithoutPlumbing(const std::set<int>& statements, const Flow& flow) {
  for (const bool only_selections : {false, true}) {
    std::set<int> rest = statements;
    std::erase_if(rest, [&](int number) {
      const ir::Op* op = flow[number].statement->op();
      return op != nullptr &&
             (only_selections ? op->name.starts_with("selp.") : ServesPredicates(op->name));
    });
    if (rest.size() == 1) return rest;
  }
  return statements;
}

}  // namespace

absl::StatusOr<Diagnosis> Diagnose(const oracles::Testbed& testbed, const Failure& reduced) {
  const Flow flow = FlowOf(reduced.test.program);
  Diagnosis diagnosis;
  ASSIGN_OR_RETURN(diagnosis.workarounds, FindWorkarounds(testbed, reduced, flow));
  const std::vector<Site>& workarounds = diagnosis.workarounds;
  const auto is_workaround = [&](const Site& site) {
    return std::ranges::count(workarounds, site) > 0;
  };
  std::set<int> needed = workarounds.empty() ? WorkingStatements(flow) : std::set<int>{};
  if (reduced.verdict.built) needed = WithoutPlumbing(needed, flow);
  for (const Site& site : workarounds) needed.insert(site.statement);
  std::set<std::pair<int, int>> edges;
  for (int consumer = 0; consumer < std::ssize(flow); ++consumer) {
    for (const int producer : flow[consumer].origins) {
      if (!flow[producer].is_copy && !flow[consumer].producers.contains(producer)) continue;
      if (flow[consumer].is_copy ||
          !(workarounds.empty() ? needed.contains(producer) && needed.contains(consumer)
                                : is_workaround({producer, Workaround::kHideResult})))
        continue;
      edges.insert({producer, consumer});
      needed.insert(consumer);
    }
  }

  diagnosis.statements.assign(needed.begin(), needed.end());
  const auto node_of = [&](int statement) {
    return static_cast<int>(std::distance(needed.begin(), needed.find(statement)));
  };
  // Hiding an operand also parts it from its producer. That is all it does, unless the producer
  // needs to be folded whole.
  std::set<int> folded;
  const auto only_cuts_an_edge = [&](const FlowNode& node) {
    return !std::ranges::includes(folded, node.producers);
  };
  Pattern& pattern = diagnosis.pattern;
  for (const int statement : needed) {
    const FlowNode& node = flow[statement];
    Constants constants = {};
    for (int i = 0; i < ir::kMaxOperands; ++i) {
      if (is_workaround({statement, Workaround::kHideConstant, i}) &&
          (node.statement->sources()[i].is_constant() || node.constants[i] == kParameter ||
           !only_cuts_an_edge(node)))
        constants[i] = node.constants[i];
    }
    const ir::Op* op = node.statement->op();
    if (op != nullptr && std::count(constants.begin(), constants.begin() + op->arity(), 0) == 0)
      folded.insert(statement);
    pattern.nodes.push_back({node.label, constants, node.traits});
  }
  // A compiler fails on a whole module, but a wrong result comes from the kernel that ran.
  if (!reduced.verdict.built) {
    for (const ir::Program& neighbour : reduced.test.neighbours) {
      const Flow other = FlowOf(neighbour);
      for (const int statement : WorkingStatements(other))
        pattern.nodes.push_back({other[statement].label, {}, other[statement].traits});
    }
  }
  for (const auto& [from, to] : edges) pattern.edges.insert({node_of(from), node_of(to)});
  if (!workarounds.empty()) {
    pattern.workaround = workarounds[0].workaround;
    pattern.edited_node = node_of(workarounds[0].statement);
  }
  return diagnosis;
}

}  // namespace warpsmith::triage
