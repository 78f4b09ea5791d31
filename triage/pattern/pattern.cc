#include "triage/pattern/pattern.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/ops/op_table.h"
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

// The first form of that label that needs no other constants than those present.
const Constants* FormFor(const PatternNode& node, const std::string& label,
                         const Constants& present) {
  for (auto [form, end] = node.forms.equal_range(label); form != end; ++form) {
    if (HasConstants(form->second, present)) return &form->second;
  }
  return nullptr;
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
  return std::ranges::any_of(whole.forms, [&](const auto& form) {
    return FormFor(part, form.first, form.second) != nullptr;
  });
}

// This says more than a shared form, as generalising may have slipped into another bug.
bool HasTheExampleOf(const PatternNode& node, const PatternNode& other) {
  return FormFor(node, other.label, other.needed) != nullptr;
}

bool NeedsConstant(const PatternNode& node) { return node.needed != Constants{}; }

bool AreOfOneFamily(const PatternNode& a, const PatternNode& b) {
  const std::string family = FamilyOf(a.label);
  return HasTheExampleOf(a, b) || HasTheExampleOf(b, a) ||
         std::ranges::any_of(b.forms, [&](const auto& form) {
           return form.second == a.needed && FamilyOf(form.first) == family;
         });
}

// A constant is folded wrongly there, and what follows only lets that show.
bool StartsWithAFold(const Pattern& pattern) {
  return pattern.edges.contains({0, 1}) && NeedsConstant(pattern.nodes[0]) &&
         NeedsConstant(pattern.nodes[1]);
}

// With no workaround, the ops around a branch, a loop or a shared access may only be what shows the
// bug.
bool IsMoreThanOps(const Pattern& pattern) {
  return !pattern.workaround && std::ranges::any_of(pattern.nodes, [](const PatternNode& node) {
    return node.traits.size() > (node.traits.contains("guard") ? 1 : 0);
  });
}

// That nearly the same many ops go wrong in one place is no chance. That they all show it is.
bool ShareAGenericNode(const Pattern& a, const Pattern& b) {
  if (!a.workaround || !b.workaround) return false;
  const PatternNode& one = a.nodes[a.edited_node];
  const PatternNode& other = b.nodes[b.edited_node];
  if (!one.generic || !other.generic) return false;
  const size_t shared = std::ranges::count_if(
      one.forms, [&](const auto& form) { return other.forms.contains(form.first); });
  return 3 * shared >= 2 * std::max(one.forms.size(), other.forms.size());
}

bool IsOp(const PatternNode& node) { return ir::OpTable::Get().Find(node.label) != nullptr; }

bool IsSpecificOp(const PatternNode& node) { return IsOp(node) && !node.generic; }

// One pair of ops goes wrong in both, and what feeds it or follows it only lets that show.
bool ShareAnEdge(const Pattern& a, const Pattern& b) {
  const auto same = [&](int in_a, int in_b) {
    const PatternNode& one = a.nodes[in_a];
    const PatternNode& other = b.nodes[in_b];
    return IsSpecificOp(one) && IsSpecificOp(other) && HasTheExampleOf(one, other) &&
           HasTheExampleOf(other, one);
  };
  for (const auto& [from_a, to_a] : a.edges) {
    for (const auto& [from_b, to_b] : b.edges) {
      if (a.workaround && b.workaround && same(from_a, from_b) && same(to_a, to_b)) return true;
    }
  }
  return false;
}

// A comparison is obeyed wrongly, and it does not matter by what.
bool SteerByOneComparison(const Pattern& a, const Pattern& b) {
  const auto comparison = [](const Pattern& pattern) -> const ir::Op* {
    if (pattern.workaround != Workaround::kHideResult || pattern.nodes.size() != 2 ||
        pattern.edited_node != 0)
      return nullptr;
    const ir::Op* op = ir::OpTable::Get().Find(pattern.nodes[0].label);
    const bool steers = pattern.nodes[1].label == "if" || pattern.nodes[1].traits.contains("guard");
    return steers && op != nullptr && op->result == ir::Type::kPred ? op : nullptr;
  };
  const ir::Op* one = comparison(a);
  const ir::Op* other = comparison(b);
  return one != nullptr && other != nullptr && one->type == other->type &&
         one->Has(ir::Flag::kFtz) == other->Has(ir::Flag::kFtz) &&
         ShareAForm(a.nodes[0], b.nodes[0]);
}

// The same ops with the same modifiers and constants, but on floats of another width. It takes a
// constant or a clamp, as widths are all that tells plain conversions apart.
bool DifferOnlyInWidth(const Pattern& a, const Pattern& b) {
  const auto kind_of = [](const PatternNode& node) {
    const ir::Op* op = ir::OpTable::Get().Find(node.label);
    return std::tuple(absl::StrReplaceAll(FamilyOf(node.label), {{".half", ".float"}}),
                      op != nullptr ? op->flags : 0, node.needed, node.traits);
  };
  return a.workaround && a.workaround == b.workaround && a.edges == b.edges &&
         std::ranges::equal(a.nodes, b.nodes, {}, kind_of, kind_of) &&
         std::ranges::any_of(a.nodes, [](const PatternNode& node) {
           const ir::Op* op = ir::OpTable::Get().Find(node.label);
           return NeedsConstant(node) || (op != nullptr && op->Has(ir::Flag::kSat));
         });
}

// The fault is within the last op, whatever feeds it.
bool GoesWrongWithin(const Pattern& pattern) {
  return pattern.workaround == Workaround::kHideSteps &&
         pattern.edited_node + 1 == std::ssize(pattern.nodes);
}

// A workaround for `part` serves `whole` too, as that needs all that `part` does. Forms that
// neither has as its example prove nothing, as generalising may have slipped into a third bug.
bool IsPartOf(const Pattern& part, const Pattern& whole) {
  if (!part.workaround) return false;
  // A generic node stands for any op only if another op, and no mere access, pins the bug down.
  const bool has_anchor = std::ranges::any_of(part.nodes, IsSpecificOp);
  const PatternNode& edited = part.nodes[part.edited_node];
  return LiesIn(part, whole, [&](const PatternNode& a, const PatternNode& b) {
    if (&a == &edited && !a.generic && !b.generic && HasTheExampleOf(b, a)) return true;
    return (a.generic && has_anchor) || HasTheExampleOf(a, b);
  });
}

// That of most of its forms, which depends little on the example.
std::string ChiefFamily(const PatternNode& node) {
  std::map<std::string, int> counts;
  for (const auto& [label, needed] : node.forms) ++counts[FamilyOf(label)];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

// The families and traits that matter, with no regard to how they are joined.
std::set<std::string> Ingredients(const Pattern& pattern) {
  const bool has_anchor = std::ranges::count(pattern.nodes, false, &PatternNode::generic) > 0;
  std::set<std::string> words;
  for (const PatternNode& node : pattern.nodes) {
    if (node.generic && has_anchor) continue;
    words.insert(ChiefFamily(node) + (NeedsConstant(node) ? " constant" : ""));
    for (const std::string& trait : node.traits) {
      if (!IsContext(trait)) words.insert(trait);
    }
  }
  // Every kernel has these.
  if (words.size() > words.count("load") + words.count("store")) {
    words.erase("load");
    words.erase("store");
  }
  return words;
}

}  // namespace

void PatternNode::AddForm(const std::string& other, const Constants& constants) {
  const auto alike = [](uint8_t a, uint8_t b) { return (a == 0) == (b == 0); };
  for (auto [form, end] = forms.equal_range(other); form != end; ++form) {
    if (!std::ranges::equal(form->second, constants, alike)) continue;
    for (size_t i = 0; i < constants.size(); ++i) form->second[i] |= constants[i];
    return;
  }
  forms.emplace(other, constants);
}

std::set<int> MatchesOf(const Pattern& pattern, const Flow& flow) {
  const auto fits = [&](int node, int place) {
    const PatternNode& wanted = pattern.nodes[node];
    return FormFor(wanted, flow[place].label, flow[place].constants) != nullptr &&
           std::ranges::includes(flow[place].traits, wanted.traits);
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
    const Constants& needed = *FormFor(pattern.nodes[pattern.edited_node], flow[statement].label,
                                       flow[statement].constants);
    for (int i = 0; i < ir::kMaxOperands; ++i) {
      if (needed[i] != 0) sites.insert({statement, Workaround::kHideConstant, i});
    }
  }
  return sites;
}

bool Covers(const Pattern& wider, const Pattern& pattern) {
  if (!wider.workaround && (pattern.workaround || wider.nodes.size() != pattern.nodes.size()))
    return false;
  return LiesIn(wider, pattern, [](const PatternNode& wide, const PatternNode& node) {
    return std::ranges::all_of(node.forms, [&](const auto& form) {
      return FormFor(wide, form.first, form.second) != nullptr;
    });
  });
}

bool HaveWorkaroundsAtOneOp(const Pattern& a, const Pattern& b) {
  if (!a.workaround || !b.workaround) return false;
  const PatternNode& one = a.nodes[a.edited_node];
  const PatternNode& other = b.nodes[b.edited_node];
  // A generic node shares a form with nearly anything.
  if (one.generic || other.generic)
    return IsOp(one) && FamilyOf(one.label) == FamilyOf(other.label);
  return IsOp(one) && IsOp(other) && (ShareAForm(one, other) || ShareAForm(other, one));
}

bool MayBeARace(const Pattern& pattern) {
  return !pattern.workaround && std::ranges::any_of(pattern.nodes, [](const PatternNode& node) {
    return node.label.starts_with("atomic.");
  });
}

bool AreVariants(const Pattern& a, const Pattern& b) {
  const std::set<std::string> in_a = Ingredients(a);
  const std::set<std::string> in_b = Ingredients(b);
  if (IsMoreThanOps(a) && IsMoreThanOps(b) &&
      (std::ranges::includes(in_a, in_b) || std::ranges::includes(in_b, in_a)))
    return true;
  if (StartsWithAFold(a) && StartsWithAFold(b) && ShareAForm(a.nodes[0], b.nodes[0])) return true;
  if (ShareAnEdge(a, b) ||
      (GoesWrongWithin(a) && GoesWrongWithin(b) && HaveWorkaroundsAtOneOp(a, b)))
    return true;
  if (SteerByOneComparison(a, b) || DifferOnlyInWidth(a, b)) return true;
  return IsPartOf(a, b) || IsPartOf(b, a) || in_a == in_b || ShareAGenericNode(a, b) ||
         (LiesIn(a, b, AreOfOneFamily) && LiesIn(b, a, AreOfOneFamily));
}

bool Widen(Pattern& pattern, const Pattern& variant) {
  // By the examples, which never change. By all the forms, a pattern would drift into other bugs.
  const auto kind_of = [](const PatternNode& node) {
    return std::tuple(FamilyOf(node.label), NeedsConstant(node), node.traits);
  };
  if (!pattern.workaround || pattern.workaround != variant.workaround ||
      pattern.edges != variant.edges || pattern.edited_node != variant.edited_node ||
      !std::ranges::equal(pattern.nodes, variant.nodes, {}, kind_of, kind_of))
    return false;
  for (size_t i = 0; i < pattern.nodes.size(); ++i) {
    for (const auto& [label, needed] : variant.nodes[i].forms)
      pattern.nodes[i].AddForm(label, needed);
    pattern.nodes[i].generic |= variant.nodes[i].generic;
  }
  return true;
}

std::optional<Pattern> CoreOf(const std::vector<Pattern>& patterns) {
  constexpr size_t kFewestWitnesses = 3;
  using Ends = std::array<const PatternNode*, 2>;
  std::map<std::string, std::map<const Pattern*, Ends>> witnesses;
  size_t longer = 0;
  for (const Pattern& pattern : patterns) {
    if (!pattern.workaround || pattern.nodes.size() <= 2) continue;
    ++longer;
    for (const auto& [from, to] : pattern.edges) {
      const Ends ends = {&pattern.nodes[from], &pattern.nodes[to]};
      if (from != to && std::ranges::all_of(ends, [](auto* end) { return IsSpecificOp(*end); }))
        witnesses[Cat(FamilyOf(ends[0]->label), " ", FamilyOf(ends[1]->label))][&pattern] = ends;
    }
  }
  const auto most = std::ranges::max_element(witnesses, {},
                                             [](const auto& entry) { return entry.second.size(); });
  if (most == witnesses.end() || most->second.size() < std::max(kFewestWitnesses, (longer + 1) / 2))
    return std::nullopt;
  // An edge is in a pattern only if hiding its producer's result is a workaround.
  const Ends& first = most->second.begin()->second;
  Pattern core{{*first[0], *first[1]}, {{0, 1}}, Workaround::kHideResult};
  for (const auto& [pattern, ends] : most->second) {
    for (size_t i = 0; i < ends.size(); ++i) {
      const PatternNode& end = *ends[i];
      for (const auto& [label, needed] : end.forms) core.nodes[i].AddForm(label, needed);
      std::erase_if(core.nodes[i].traits,
                    [&](const auto& trait) { return !end.traits.contains(trait); });
    }
  }
  return core;
}

std::string KeyOf(const Pattern& pattern) { return absl::StrJoin(Ingredients(pattern), ","); }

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
           NeedsConstant(node) && !is_folded ? " with a constant" : "");
  }
  traits.erase("guard");
  return traits.empty() ? text : Cat(text, " (", absl::StrJoin(traits, ", "), ")");
}

}  // namespace warpsmith::triage
