#include "triage/group/pattern.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_join.h"
#include "ir/text.h"

namespace warpsmith {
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

  // Those that the cured node can take.
  std::set<int> Places() {
    std::set<int> places;
    if (fitting_.empty() || fitting_.back().empty()) return places;
    for (const int place : fitting_[pattern_.cured_node]) {
      std::ranges::fill(chosen_, -1);
      chosen_[pattern_.cured_node] = place;
      steps_left_ = kMostSteps;
      if (Extend(0)) places.insert(place);
    }
    return places;
  }

 private:
  static constexpr int kMostSteps = 20'000;  // The search is exponential at worst.

  bool Extend(int node) {
    if (node == std::ssize(chosen_)) return true;
    if (node == pattern_.cured_node) return Extend(node + 1);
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

using NodeTest = std::function<bool(const PatternNode& part, const PatternNode& whole)>;

bool LiesIn(const Pattern& part, const Pattern& whole, const NodeTest& alike) {
  const auto fits = [&](int node, int place) {
    return std::ranges::includes(whole.nodes[place].traits, part.nodes[node].traits) &&
           alike(part.nodes[node], whole.nodes[place]);
  };
  const auto linked = [&](int from, int to) { return whole.edges.contains({from, to}); };
  return !Embedding(part, static_cast<int>(whole.nodes.size()), fits, linked).Places().empty();
}

bool ShareAForm(const PatternNode& part, const PatternNode& whole) {
  return std::ranges::any_of(part.forms, [&](const auto& form) {
    const auto same = whole.forms.find(form.first);
    return same != whole.forms.end() && HasConstants(form.second, same->second);
  });
}

bool NeedsConstant(const PatternNode& node) { return node.forms.at(node.label) != Constants{}; }

bool AreOfOneFamily(const PatternNode& a, const PatternNode& b) {
  const std::string family = FamilyOf(a.label);
  return ShareAForm(a, b) || std::ranges::any_of(b.forms, [&](const auto& form) {
           return form.second == a.forms.at(a.label) && FamilyOf(form.first) == family;
         });
}

// A constant is folded wrongly there, and what follows only lets that show.
bool StartsWithAFold(const Pattern& pattern) {
  return pattern.edges.contains({0, 1}) && NeedsConstant(pattern.nodes[0]) &&
         NeedsConstant(pattern.nodes[1]);
}

// No edit of a value cures it, so it is a bug of control flow, which any ops can show.
bool IsOfControlFlow(const Pattern& pattern) {
  return !pattern.cure && std::ranges::any_of(pattern.nodes, [](const PatternNode& node) {
    return std::ranges::any_of(node.traits, IsContext);
  });
}

// A cure of `part` also cures `whole`, as that needs all that `part` does.
bool IsPartOf(const Pattern& part, const Pattern& whole) {
  const bool has_anchor = std::ranges::count(part.nodes, false, &PatternNode::generic) > 0;
  return part.cure && LiesIn(part, whole, [&](const PatternNode& a, const PatternNode& b) {
           return (a.generic && has_anchor) || ShareAForm(a, b);
         });
}

// The families and traits that matter, with no regard to how they are joined.
std::set<std::string> Ingredients(const Pattern& pattern) {
  const bool has_anchor = std::ranges::count(pattern.nodes, false, &PatternNode::generic) > 0;
  std::set<std::string> words;
  for (const PatternNode& node : pattern.nodes) {
    if (node.generic && has_anchor) continue;
    words.insert(FamilyOf(node.forms.begin()->first) + (NeedsConstant(node) ? " constant" : ""));
    for (const std::string& trait : node.traits) {
      if (!IsContext(trait)) words.insert(trait);
    }
  }
  return words;
}

}  // namespace

std::set<int> MatchesOf(const Pattern& pattern, const Flow& flow) {
  const auto fits = [&](int node, int place) {
    const PatternNode& wanted = pattern.nodes[node];
    const auto form = wanted.forms.find(flow[place].label);
    return form != wanted.forms.end() && HasConstants(form->second, flow[place].constants) &&
           std::ranges::includes(flow[place].traits, wanted.traits);
  };
  const auto linked = [&](int from, int to) { return flow[to].origins.contains(from); };
  return Embedding(pattern, static_cast<int>(flow.size()), fits, linked).Places();
}

std::set<Site> SitesOf(const Pattern& pattern, const Flow& flow) {
  std::set<Site> sites;
  if (!pattern.cure) return sites;
  for (const int statement : MatchesOf(pattern, flow)) {
    if (*pattern.cure != Cure::kHideConstant) {
      sites.insert({statement, *pattern.cure});
      continue;
    }
    const Constants& needed = pattern.nodes[pattern.cured_node].forms.at(flow[statement].label);
    for (int i = 0; i < kMaxOperands; ++i) {
      if (needed[i] != 0) sites.insert({statement, Cure::kHideConstant, i});
    }
  }
  return sites;
}

bool Covers(const Pattern& wider, const Pattern& pattern) {
  if (!wider.cure && (pattern.cure || wider.nodes.size() != pattern.nodes.size())) return false;
  return LiesIn(wider, pattern, [](const PatternNode& wide, const PatternNode& node) {
    return std::ranges::all_of(node.forms, [&](const auto& form) {
      const auto same = wide.forms.find(form.first);
      return same != wide.forms.end() && HasConstants(same->second, form.second);
    });
  });
}

bool AreVariants(const Pattern& a, const Pattern& b) {
  const std::set<std::string> in_a = Ingredients(a);
  const std::set<std::string> in_b = Ingredients(b);
  if (IsOfControlFlow(a) && IsOfControlFlow(b) &&
      (std::ranges::includes(in_a, in_b) || std::ranges::includes(in_b, in_a)))
    return true;
  if (StartsWithAFold(a) && StartsWithAFold(b) && ShareAForm(a.nodes[0], b.nodes[0])) return true;
  return IsPartOf(a, b) || IsPartOf(b, a) || in_a == in_b ||
         (LiesIn(a, b, AreOfOneFamily) && LiesIn(b, a, AreOfOneFamily));
}

std::string KeyOf(const Pattern& pattern) { return absl::StrJoin(Ingredients(pattern), ","); }

std::string Describe(const Pattern& pattern) {
  constexpr size_t kMostNodes = 4;
  std::string text;
  std::set<std::string> traits;
  for (int i = 0; i < std::ssize(pattern.nodes); ++i) {
    const PatternNode& node = pattern.nodes[i];
    traits.insert(node.traits.begin(), node.traits.end());
    if (std::cmp_equal(i, kMostNodes)) text += " and more";
    if (std::cmp_greater_equal(i, kMostNodes)) continue;
    if (i > 0) text += pattern.edges.contains({i - 1, i}) ? " then " : " and ";
    Append(text, node.traits.contains("guard") ? "guarded " : "", node.label,
           NeedsConstant(node) && !node.label.starts_with("mov.") &&
                   !(i > 0 && StartsWithAFold(pattern))
               ? " with a constant"
               : "");
  }
  traits.erase("guard");
  return traits.empty() ? text : Cat(text, " (", absl::StrJoin(traits, ", "), ")");
}

}  // namespace warpsmith
