// The piece of data flow that a bug needs, and the edit that takes it out of a kernel.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "triage/pattern/flow.h"

namespace warpsmith::triage {

// An edit of one statement that changes no result. In order of preference, as the later ones also
// hide more of what is innocent.
enum class Workaround : uint8_t {
  kBranch,     // Its guard becomes a branch.
  kHideSteps,  // Within the sequence that it stands for.
  kHideResult,
  kHideConstant,
};

struct PatternNode {
  std::string label;  // As in the reduced case, with the constants that it needs.
  Constants needed = {};
  std::set<std::string> traits = {};
  // All that fail here, the above among them.
  std::multimap<std::string, Constants> forms = {{label, needed}};
  bool generic = false;  // So many families fail here that the statement says little of the cause.

  void AddForm(const std::string& other, const Constants& constants);
  bool operator==(const PatternNode&) const = default;
};

struct Pattern {
  std::vector<PatternNode> nodes;
  std::set<std::pair<int, int>> edges;  // From producer to consumer.
  // With none, no edit was found, and the nodes are all that the reduced case does.
  std::optional<Workaround> workaround = {};
  int edited_node = 0;

  bool operator==(const Pattern&) const = default;
};

struct Site {
  int statement = 0;
  Workaround workaround = Workaround::kHideResult;
  int operand = 0;  // For kHideConstant.

  auto operator<=>(const Site&) const = default;
};

// The statements that the edited node can stand for in some match.
std::set<int> MatchesOf(const Pattern& pattern, const Flow& flow);
// The edits that would leave no match. None for a pattern with no workaround.
std::set<Site> SitesOf(const Pattern& pattern, const Flow& flow);

// Whether `wider` has every match that `pattern` has.
bool Covers(const Pattern& wider, const Pattern& pattern);
// Whether both are worked around by an edit of the same op.
bool HaveWorkaroundsAtOneOp(const Pattern& a, const Pattern& b);
// Whether it may show only when threads happen to meet, so that a level can pass by luck.
bool MayBeARace(const Pattern& pattern);
// Whether they are variants of each other, so that no workaround would separate them.
bool AreVariants(const Pattern& a, const Pattern& b);

// Lets `pattern` match the forms of `variant`, if their examples have the same shape and families.
// Says whether they do.
bool Widen(Pattern& pattern, const Pattern& variant);

// The pair of ops that most of the longer patterns have, if there is one. A bug that shows among
// ever other ops is attributed and avoided by it.
std::optional<Pattern> CoreOf(const std::vector<Pattern>& patterns);

// The same for patterns that differ only in their examples.
std::string KeyOf(const Pattern& pattern);
// As "neg.s16 then cvt.s32.s16".
std::string Describe(const Pattern& pattern);

}  // namespace warpsmith::triage
