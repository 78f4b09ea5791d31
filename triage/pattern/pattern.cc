#include "triage/pattern/pattern.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_join.h"
#include "support/text.h"
#include "triage/pattern/ptx_names.h"

namespace warpsmith::triage {
namespace {

// Gives each node of a pattern a place of its own in a graph, so that its edges are there too.
class Embedding {
 public:
  using Test = std::function<bool(int, int)>;

  // `fits` takes a node and a place, and `linked` the places of a producer and a consumer.
  Embedding(const Pattern& pattern, int places, const Test& fits, Test linked)
      : pattern_(pattern), linked_(std::move(linked)), chosen_(pattern.nodes.size(), -1) {
    for (int node = 0; node < std::ssize(pattern.nodes); ++node) {
      std::vector<int>& fitting = fitting_.emplace_back();
      for (int place = 0; place < places; ++place) {
        if (fits(node, place)) fitting.push_back(place);
      }
      if (fitting.empty()) return;
    }
  }

  // Those that the edited node can take.
  std::set<int> Places() {
    std::set<int> places;
    if (fitting_.empty() || fitting_.back().empty()) return places;
    for (const int place : fitting_[pattern_.edited_node]) {
      std::ranges::fill(chosen_, -1);
      chosen_[pattern_.edited_node] = place;
      steps_left_ = kMostSteps;
      if (Extend(0)) places.insert(place);
    }
    return places;
  }

 private:
  static constexpr int kMostSteps = 20'000;  // The search is exponential at worst.

  bool Extend(int node) {
    if (node == std::ssize(chosen_)) return true;
    if (node == pattern_.edited_node) return Extend(node + 1);
    for (const int place : fitting_[node]) {
      if (--steps_left_ < 0 || std::ranges::count(chosen_, place) > 0) continue;
      chosen_[node] = place;
      if (EdgesHold() && Extend(node + 1)) return true;
      chosen_[node] = -1;
    }
    return false;
  }

  bool EdgesHold() const {
    return std::ranges::all_of(pattern_.edges, [&](const auto& edge) {
      const int from = chosen_[edge.first];
      const int to = chosen_[edge.second];
      return from < 0 || to < 0 || linked_(from, to);
    });
  }

  const Pattern& pattern_;
  Test linked_;
  std::vector<std::vector<int>> fitting_;
  std::vector<int> chosen_;
  int steps_left_ = 0;
};

bool HasConstants(const Constants& needed, const Constants& present) {
  for (size_t i = 0; i < needed.size(); ++i) {
    if (needed[i] != 0 && (needed[i] & present[i]) == 0) return false;
  }
  return true;
}

bool NeedsConstant(const PatternNode& node) { return std::ranges::any_of(node.needed, MayFold); }

// A constant is folded wrongly there, and what follows only lets that show.
bool StartsWithAFold(const Pattern& pattern) {
  return pattern.edges.contains({0, 1}) && NeedsConstant(pattern.nodes[0]) &&
         NeedsConstant(pattern.nodes[1]);
}

// With no workaround to tell variants by, one op stands only for itself.
bool MatchesOnlyItsLabel(const Pattern& pattern) {
  return !pattern.workaround && pattern.nodes.size() == 1;
}

// A reduction puts a move in place of what gave a float. If no constant is needed, its type is.
std::string FamilyOfNode(const PatternNode& node) {
  const bool stands_in = node.label.starts_with("mov.") && !NeedsConstant(node);
  const std::string any = stands_in ? AnyWithResultOf(node.label) : "";
  return any.empty() ? FamilyOf(node.label) : any;
}

// Such a conversion has bugs with any producer, which hiding the producer's result would hide too.
bool FeedsAFormat(const Flow& flow, int place) {
  return std::ranges::any_of(flow, [&](const FlowNode& node) {
    return node.producers.contains(place) &&
           (HasPtxFamily(node, "cvt to tf32") || HasPtxFamily(node, "cvt to narrow") ||
            HasPtxFamily(node, "cvt from narrow"));
  });
}

}  // namespace

std::set<int> MatchesOf(const Pattern& pattern, const Flow& flow) {
  std::vector<std::string> families;
  families.reserve(pattern.nodes.size());
  for (const PatternNode& node : pattern.nodes) families.push_back(FamilyOfNode(node));
  const auto fits = [&](int node, int place) {
    const PatternNode& wanted = pattern.nodes[node];
    const FlowNode& found = flow[place];
    if (!pattern.any_of.empty())
      return HasPtxFamily(found, pattern.any_of) &&
             (pattern.workaround != Workaround::kHideResult || !FeedsAFormat(flow, place));
    const std::string& family = families[node];
    const bool is_alike = MatchesOnlyItsLabel(pattern) ? found.label == wanted.label
                          : family.starts_with("any ") ? AnyWithResultOf(found.label) == family
                                                       : found.family == family;
    return is_alike && HasConstants(wanted.needed, found.constants) &&
           std::ranges::includes(found.traits, wanted.traits);
  };
  const auto linked = [&](int from, int to) { return flow[to].origins.contains(from); };
  return Embedding(pattern, static_cast<int>(flow.size()), fits, linked).Places();
}

std::set<Site> SitesOf(const Pattern& pattern, const Flow& flow) {
  std::set<Site> sites;
  if (!pattern.workaround) return sites;
  for (const int statement : MatchesOf(pattern, flow)) {
    if (*pattern.workaround != Workaround::kHideConstant) {
      sites.insert({statement, *pattern.workaround});
      continue;
    }
    const Constants& needed = pattern.nodes[pattern.edited_node].needed;
    for (int i = 0; i < ir::kMaxOperands; ++i) {
      if (needed[i] != 0) sites.insert({statement, Workaround::kHideConstant, i});
    }
  }
  return sites;
}

bool MatchAlike(const Pattern& a, const Pattern& b) {
  const auto kind_of = [&](const PatternNode& node) {
    return std::tuple(MatchesOnlyItsLabel(a) ? node.label : FamilyOf(node.label), node.needed,
                      node.traits);
  };
  return std::tie(a.workaround, a.edges, a.edited_node, a.any_of) ==
             std::tie(b.workaround, b.edges, b.edited_node, b.any_of) &&
         std::ranges::equal(a.nodes, b.nodes, {}, kind_of, kind_of);
}

Pattern AnyOf(const std::string& ptx_family, Workaround workaround) {
  return {.nodes = {{ptx_family}}, .workaround = workaround, .any_of = ptx_family};
}

std::string Describe(const Pattern& pattern) {
  constexpr size_t kMostNamed = 4;
  size_t named = 0;
  std::string text;
  std::set<std::string> traits;
  for (int i = 0; i < std::ssize(pattern.nodes); ++i) {
    const PatternNode& node = pattern.nodes[i];
    traits.insert(node.traits.begin(), node.traits.end());
    const bool follows = pattern.edges.contains({i - 1, i});
    if (i > 0 && !follows && node.label == pattern.nodes[i - 1].label) continue;
    if (++named == kMostNamed + 1) text += " and more";
    if (named > kMostNamed) continue;
    if (i > 0) text += follows ? " then " : " and ";
    const bool is_folded = node.label.starts_with("mov.") || (i > 0 && StartsWithAFold(pattern));
    Append(text, node.traits.contains("guard") ? "guarded " : "", PtxNameOf(node.label),
           NeedsConstant(node) && !is_folded ? " with a constant" : "",
           std::ranges::count(node.needed, kParameter) > 0 ? " with a parameter" : "");
  }
  traits.erase("guard");
  return traits.empty() ? text : Cat(text, " (", absl::StrJoin(traits, ", "), ")");
}

}  // namespace warpsmith::triage
