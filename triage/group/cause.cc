#include "triage/group/cause.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "support/json.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kMostPatterns = 48;

bool IsFlaky(const Cause& cause) { return cause.verdict.kind == oracles::Verdict::kFlaky; }

// The less a verdict says of its cause, the higher.
int Vagueness(const Cause& cause) {
  return IsFlaky(cause) ? 2 : cause.verdict.kind == oracles::Verdict::kRuntimeFault ? 1 : 0;
}

// Stored patterns call a workaround a cure, as release 1.0.0 did.
Json JsonOf(const Pattern& pattern) {
  Json nodes = Json::array();
  for (const PatternNode& node : pattern.nodes)
    nodes.push_back({{"label", node.label}, {"needed", node.needed}, {"traits", node.traits}});
  return {{"nodes", nodes},
          {"edges", pattern.edges},
          {"cure", pattern.workaround ? static_cast<int>(*pattern.workaround) : -1},
          {"cured_node", pattern.edited_node},
          {"any_of", pattern.any_of}};
}

absl::StatusOr<Pattern> PatternOf(const Json& json) {
  Pattern pattern{.edited_node = json.at("cured_node"), .any_of = json.value("any_of", "")};
  for (const Json& entry : json.at("nodes"))
    pattern.nodes.push_back(
        {entry.at("label"), entry.at("needed").get<Constants>(), entry.at("traits")});
  json.at("edges").get_to(pattern.edges);
  const int workaround = json.at("cure");
  if (workaround >= 0) pattern.workaround = static_cast<Workaround>(workaround);
  const auto is_node = [&](int node) { return node >= 0 && node < std::ssize(pattern.nodes); };
  bool whole = pattern.nodes.empty() || is_node(pattern.edited_node);
  for (const auto& [from, to] : pattern.edges) whole = whole && is_node(from) && is_node(to);
  if (!whole) return BadInput("a stored pattern is damaged");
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

bool MayShareACause(oracles::VerdictClass verdict, oracles::VerdictClass other) {
  const auto is_wrong_run = [](oracles::VerdictClass one) {
    return one.kind == oracles::Verdict::kFlaky || one.kind == oracles::Verdict::kRuntimeFault ||
           one == oracles::VerdictClass{oracles::Verdict::kWrongCode, oracles::Stage::kPtxas};
  };
  return verdict == other || (is_wrong_run(verdict) && is_wrong_run(other));
}

bool OutcomesAgree(const std::map<std::string, bool>& a, const std::map<std::string, bool>& b) {
  return std::ranges::all_of(a, [&](const auto& entry) {
    const auto same = b.find(entry.first);
    return same == b.end() || same->second == entry.second;
  });
}

bool AddPattern(const Pattern& pattern, Cause& cause) {
  const auto is_same = [&](const Pattern& old) { return MatchAlike(old, pattern); };
  if ((cause.patterns.size() >= kMostPatterns && pattern.any_of.empty()) ||
      std::ranges::any_of(cause.patterns, is_same))
    return false;
  cause.patterns.push_back(pattern);
  return true;
}

bool Absorb(Cause& cause, const Cause& variant) {
  const auto facts = [&] {
    return std::tuple(cause.patterns.size(), cause.shown_by, cause.verdict, cause.is_costly,
                      cause.only_at, cause.fault_sites.size(), cause.levels.size(),
                      cause.toolchains.size());
  };
  const auto before = facts();
  for (const Pattern& pattern : variant.patterns) AddPattern(pattern, cause);
  cause.shown_by = std::max(cause.shown_by, variant.shown_by);
  if (IsFlaky(variant) && !IsFlaky(cause)) return facts() != before;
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
  return facts() != before;
}

std::string IdOf(const std::string& all_of_a_case) {
  // The last bytes of a text barely reach the top of its hash.
  return absl::StrFormat("%010x", StableHash(Cat(StableHash(all_of_a_case), all_of_a_case)) >> 24);
}

std::string PrintCause(const Cause& cause) {
  Json patterns = Json::array();
  for (const Pattern& pattern : cause.patterns) patterns.push_back(JsonOf(pattern));
  std::set<std::string> levels;
  for (const Levels& one : cause.levels) levels.insert(ToString(one));
  return Dump({{"id", cause.id},
               {"title", cause.title},
               {"verdict", cause.verdict.name()},
               {"signature", ToString(cause.signature)},
               {"patterns", patterns},
               {"levels", levels},
               {"toolchains", cause.toolchains},
               {"message", cause.message},
               {"origin", cause.origin},
               {"name", cause.name},
               {"fault_sites", cause.fault_sites},
               {"only_at", cause.only_at ? Name(*cause.only_at) : ""},
               {"is_costly", cause.is_costly},
               {"shown_by", Name(cause.shown_by)}},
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
                .name = json.value("name", ""),
                .fault_sites = json.at("fault_sites"),
                .is_costly = json.at("is_costly")};
    ASSIGN_OR_RETURN(cause.verdict,
                     oracles::VerdictClass::Parse(json.at("verdict").get<std::string>()));
    ASSIGN_OR_RETURN(
        cause.shown_by,
        ParseShownBy(json.value("shown_by", Name(ShownByOfOldRecord(cause.verdict, false)))));
    for (const Json& words : json.at("levels")) {
      ASSIGN_OR_RETURN(Levels levels, ParseLevels(words));
      cause.levels.insert(std::move(levels));
    }
    ASSIGN_OR_RETURN(const Levels only_at, ParseLevels(json.at("only_at")));
    if (!only_at.empty()) cause.only_at = *only_at.begin();
    for (const Json& entry : json.at("patterns")) {
      ASSIGN_OR_RETURN(cause.patterns.emplace_back(), PatternOf(entry));
    }
    ASSIGN_OR_RETURN(cause.signature, ParseSignature(json.value("signature", "")));
    // Release 1.0.0 has only patterns.
    if (!json.contains("signature") && !cause.patterns.empty())
      cause.signature = SignatureOf(cause.patterns[0]);
    return cause;
  } catch (const Json::exception& error) {
    return BadInput("a stored cause is damaged: ", error.what());
  }
}

}  // namespace warpsmith::triage
