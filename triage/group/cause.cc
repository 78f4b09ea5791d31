#include "triage/group/cause.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "runtime/toolchain/toolchain.h"
#include "support/json.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kMostPatterns = 48;
// In the order of oracles::Hazard.
constexpr auto kHazardNames = std::to_array<std::string_view>({"none", "unwritten", "order"});

std::string HazardName(const Cause& cause) {
  return cause.hazard ? std::string(kHazardNames[static_cast<size_t>(*cause.hazard)]) : "";
}

bool IsFlaky(const Cause& cause) { return cause.verdict.kind == oracles::Verdict::kFlaky; }

// The less a verdict says of its cause, the higher.
int Vagueness(const Cause& cause) {
  return IsFlaky(cause) ? 2 : cause.verdict.kind == oracles::Verdict::kRuntimeFault ? 1 : 0;
}

bool HasTellingLevels(const Cause& cause) {
  return Vagueness(cause) == 0 && std::ranges::none_of(cause.patterns, MayBeARace);
}

// Given that the evidence agrees.
bool WereFixedTogether(const Cause& a, const Cause& b) {
  const auto is_fix = [&](const auto& entry) {
    const auto is_earlier_failure = [&](const auto& other) {
      return other.second &&
             runtime::VersionNumbers(other.first) < runtime::VersionNumbers(entry.first);
    };
    return !entry.second && b.toolchains.contains(entry.first) &&
           std::ranges::any_of(a.toolchains, is_earlier_failure);
  };
  return std::ranges::any_of(a.toolchains, is_fix);
}

bool FailsUnoptimised(const Cause& cause) {
  return std::ranges::any_of(cause.levels, [](const Levels& levels) {
    return levels.contains(ir::Level::kO0) || levels.contains(ir::Level::kDebug);
  });
}

template <typename Test>
bool AnyPair(const Cause& a, const Cause& b, const Test& holds) {
  return std::ranges::any_of(a.patterns, [&](const Pattern& one) {
    return std::ranges::any_of(b.patterns, [&](const Pattern& other) { return holds(one, other); });
  });
}

// One pair alike would do for small entries. A large one would reach, link by link, into every bug.
bool AreMuchAlike(const Cause& a, const Cause& b) {
  size_t alike = 0;
  for (const Pattern& one : a.patterns) {
    for (const Pattern& other : b.patterns) alike += AreVariants(one, other) ? 1 : 0;
  }
  return alike > 0 && 4 * alike >= a.patterns.size() * b.patterns.size();
}

// Nothing if they were never traced in the same toolchain.
std::optional<bool> FaultAlike(const Cause& a, const Cause& b) {
  std::optional<bool> alike;
  for (const std::string& one : a.fault_sites) {
    for (const std::string& other : b.fault_sites) {
      if (one == other) return true;
      if (Split(one, ' ')[0] == Split(other, ' ')[0]) alike = false;
    }
  }
  return alike;
}

void AddPattern(const Pattern& pattern, Cause& cause) {
  for (Pattern& old : cause.patterns) {
    if (Covers(old, pattern) || Widen(old, pattern)) return;
  }
  if (cause.patterns.size() < kMostPatterns) cause.patterns.push_back(pattern);
}

// Stored patterns call a workaround a cure, as release 1.0.0 did.
Json JsonOf(const Pattern& pattern) {
  Json nodes = Json::array();
  for (const PatternNode& node : pattern.nodes) {
    // Most forms of a node need the same constants.
    std::map<Constants, std::vector<std::string>> forms;
    for (const auto& [label, needed] : node.forms) forms[needed].push_back(label);
    nodes.push_back({{"label", node.label},
                     {"needed", node.needed},
                     {"forms", forms},
                     {"traits", node.traits},
                     {"generic", node.generic}});
  }
  return {{"nodes", nodes},
          {"edges", pattern.edges},
          {"cure", pattern.workaround ? static_cast<int>(*pattern.workaround) : -1},
          {"cured_node", pattern.edited_node}};
}

absl::StatusOr<Pattern> PatternOf(const Json& json) {
  Pattern pattern;
  bool whole = true;
  for (const Json& entry : json.at("nodes")) {
    PatternNode node{entry.at("label"),
                     entry.at("needed").get<Constants>(),
                     entry.at("traits"),
                     {},
                     entry.at("generic")};
    for (const Json& group : entry.at("forms")) {
      for (const Json& label : group.at(1)) node.forms.emplace(label, group.at(0).get<Constants>());
    }
    whole = whole && node.forms.contains(node.label);
    pattern.nodes.push_back(std::move(node));
  }
  json.at("edges").get_to(pattern.edges);
  const int workaround = json.at("cure");
  if (workaround >= 0) pattern.workaround = static_cast<Workaround>(workaround);
  pattern.edited_node = json.at("cured_node");
  const auto is_node = [&](int node) { return node >= 0 && node < std::ssize(pattern.nodes); };
  for (const auto& [from, to] : pattern.edges) whole = whole && is_node(from) && is_node(to);
  if (!whole || (!pattern.nodes.empty() && !is_node(pattern.edited_node)))
    return BadInput("a stored pattern is damaged");
  return pattern;
}

}  // namespace

std::string ToString(const Levels& levels) {
  // The least optimised comes first.
  std::string text(levels.contains(ir::Level::kDebug) ? Name(ir::Level::kDebug) : "");
  for (const ir::Level level : levels) {
    if (level != ir::Level::kDebug) Append(text, text.empty() ? "" : " ", Name(level));
  }
  return text;
}

absl::StatusOr<Levels> ParseLevels(const std::string& text) {
  Levels levels;
  for (const std::string& word : ir::BuildWords(text)) {
    ASSIGN_OR_RETURN(const ir::Build build, routes::ParseBuild({word}));
    levels.insert(build.level);
  }
  return levels;
}

bool Cause::has_workaround() const {
  return std::ranges::any_of(patterns,
                             [](const Pattern& pattern) { return pattern.workaround.has_value(); });
}

bool MayShareACause(oracles::VerdictClass verdict, oracles::VerdictClass other) {
  const auto is_wrong_run = [](oracles::VerdictClass one) {
    return one.kind == oracles::Verdict::kFlaky || one.kind == oracles::Verdict::kRuntimeFault ||
           one == oracles::VerdictClass{oracles::Verdict::kWrongCode, oracles::Stage::kPtxas};
  };
  return verdict == other || (is_wrong_run(verdict) && is_wrong_run(other));
}

bool ToolchainsAgree(const Cause& a, const Cause& b) {
  return IsFlaky(a) || IsFlaky(b) || std::ranges::all_of(a.toolchains, [&](const auto& entry) {
           const auto same = b.toolchains.find(entry.first);
           return same == b.toolchains.end() || same->second == entry.second;
         });
}

bool EvidenceAgrees(const Cause& a, const Cause& b) {
  if (!MayShareACause(a.verdict, b.verdict) || a.message != b.message) return false;
  if (a.hazard && b.hazard && a.hazard != b.hazard) return false;
  if (IsFlaky(a) || IsFlaky(b)) return true;
  if (const std::optional<bool> alike = FaultAlike(a, b)) return *alike;
  if (HasTellingLevels(a) && HasTellingLevels(b) && FailsUnoptimised(a) != FailsUnoptimised(b))
    return false;
  return ToolchainsAgree(a, b);
}

bool IsCoveredBy(const Cause& cause, const Cause& wider) {
  return EvidenceAgrees(cause, wider) && AnyPair(wider, cause, Covers);
}

bool AreOneBug(const Cause& a, const Cause& b) {
  // A refusal names its reason, where a crash's message is that of many.
  const bool named = !a.message.empty() && a.verdict.kind != oracles::Verdict::kCrash;
  return EvidenceAgrees(a, b) &&
         (named || FaultAlike(a, b).value_or(false) || AreMuchAlike(a, b) ||
          (WereFixedTogether(a, b) && AnyPair(a, b, HaveWorkaroundsAtOneOp)));
}

void Absorb(Cause& cause, const Cause& variant) {
  for (const Pattern& pattern : variant.patterns) AddPattern(pattern, cause);
  if (const std::optional<Pattern> core = CoreOf(cause.patterns)) AddPattern(*core, cause);
  cause.shown_by = std::max(cause.shown_by, variant.shown_by);
  if (!cause.hazard) cause.hazard = variant.hazard;
  if (IsFlaky(variant) && !IsFlaky(cause)) return;
  if (IsFlaky(cause) && !IsFlaky(variant)) {
    cause.levels.clear();
    cause.toolchains.clear();
  }
  if (Vagueness(variant) < Vagueness(cause)) cause.verdict = variant.verdict;
  cause.is_costly |= variant.is_costly;
  if (variant.only_at != cause.only_at) cause.only_at.reset();
  cause.fault_sites.insert(variant.fault_sites.begin(), variant.fault_sites.end());
  cause.levels.insert(variant.levels.begin(), variant.levels.end());
  cause.toolchains.insert(variant.toolchains.begin(), variant.toolchains.end());
}

std::string IdOf(const Cause& cause, int attempt) {
  std::string what = cause.patterns.empty() ? "" : KeyOf(cause.patterns[0]);
  if (!cause.has_workaround() && !cause.fault_sites.empty()) what = *cause.fault_sites.begin();
  if (cause.hazard > oracles::Hazard::kNone) Append(what, ":", HazardName(cause));
  const std::string key =
      Cat(cause.verdict.name(), ":",
          HasTellingLevels(cause) && FailsUnoptimised(cause) ? "always" : "optimised", ":",
          cause.message, ":", what, ":", attempt);
  // The last bytes of a text barely reach the top of its hash.
  return absl::StrFormat("%010x", StableHash(Cat(StableHash(key), key)) >> 24);
}

std::string PrintCause(const Cause& cause) {
  Json patterns = Json::array();
  for (const Pattern& pattern : cause.patterns) patterns.push_back(JsonOf(pattern));
  std::set<std::string> levels;
  for (const Levels& one : cause.levels) levels.insert(ToString(one));
  return Dump({{"id", cause.id},
               {"title", cause.title},
               {"verdict", cause.verdict.name()},
               {"patterns", patterns},
               {"levels", levels},
               {"toolchains", cause.toolchains},
               {"message", cause.message},
               {"origin", cause.origin},
               {"fault_sites", cause.fault_sites},
               {"only_at", cause.only_at ? Name(*cause.only_at) : ""},
               {"is_costly", cause.is_costly},
               {"shown_by", Name(cause.shown_by)},
               {"hazard", HazardName(cause)}},
              -1);
}

absl::StatusOr<Cause> ParseCause(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    Cause cause{.id = json.at("id"),
                .title = json.at("title"),
                .toolchains = json.at("toolchains"),
                .message = json.at("message"),
                .origin = json.at("origin"),
                .fault_sites = json.at("fault_sites"),
                .is_costly = json.at("is_costly")};
    ASSIGN_OR_RETURN(cause.verdict,
                     oracles::VerdictClass::Parse(json.at("verdict").get<std::string>()));
    ASSIGN_OR_RETURN(
        cause.shown_by,
        ParseShownBy(json.value("shown_by", Name(ShownByOfOldRecord(cause.verdict, false)))));
    if (const auto* hazard = std::ranges::find(kHazardNames, json.value("hazard", ""));
        hazard != kHazardNames.end())
      cause.hazard = static_cast<oracles::Hazard>(hazard - kHazardNames.begin());
    for (const Json& words : json.at("levels")) {
      ASSIGN_OR_RETURN(Levels levels, ParseLevels(words));
      cause.levels.insert(std::move(levels));
    }
    ASSIGN_OR_RETURN(const Levels only_at, ParseLevels(json.at("only_at")));
    if (!only_at.empty()) cause.only_at = *only_at.begin();
    for (const Json& entry : json.at("patterns")) {
      ASSIGN_OR_RETURN(cause.patterns.emplace_back(), PatternOf(entry));
    }
    return cause;
  } catch (const Json::exception& error) {
    return BadInput("a stored cause is damaged: ", error.what());
  }
}

}  // namespace warpsmith::triage
