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

  bool operator==(const PatternNode&) const = default;
};

// A node matches any statement of its label's family.
struct Pattern {
  std::vector<PatternNode> nodes;
  std::set<std::pair<int, int>> edges;  // From producer to consumer.
  // With none, no edit was found, and the nodes are all that the reduced case does.
  std::optional<Workaround> workaround = {};
  int edited_node = 0;
  // If it is given, the one node matches any op with an instruction of this family of PTX.
  std::string any_of = {};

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

// Whether they have the same matches.
bool MatchAlike(const Pattern& a, const Pattern& b);
Pattern AnyOf(const std::string& ptx_family, Workaround workaround);

// As "neg.s16 then cvt.s32.s16".
std::string Describe(const Pattern& pattern);

}  // namespace warpsmith::triage
