#include "triage/group/partition.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "routes/routes.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// A common instruction has several bugs of its own. It is blamed alone only once it has failed in
// so many chains.
constexpr size_t kChainsOfOneSuspect = 8;
// A hang that needs more instructions goes with almost any edit, so they say nothing of its cause.
constexpr size_t kLongestTellingHang = 24;

using Profiles = std::span<const Profile* const>;
using Places = std::vector<size_t>;

// A fault or a flaky result may stem from wrong code, and each front end has bugs of its own.
std::string ScopeOf(const Cause& cause) {
  if (MayShareACause(cause.verdict, {oracles::Verdict::kFlaky})) return "a wrong run";
  std::string scope = cause.verdict.name();
  if (cause.verdict.stage != oracles::Stage::kFrontEnd) return scope;
  for (const auto& [toolchain, fails] : cause.toolchains) {
    if (const routes::Route* route = routes::RouteOfPackage(toolchain))
      return Cat(scope, " of ", route->name());
  }
  return scope;
}

// None for a flaky result, which may pass by luck. A cause of release 1.0.0 may have several sets.
Levels TellingLevelsOf(const Cause& cause) {
  Levels all;
  for (const Levels& levels : cause.levels) all.insert(levels.begin(), levels.end());
  return cause.verdict.kind == oracles::Verdict::kFlaky ? Levels{} : all;
}

// A pass tells something then only if it lasts, and so may be a fix.
void DropLuckyPasses(std::map<std::string, bool>& fails) {
  const auto release = [](const std::string& name) {
    return absl::ascii_isdigit(name[0]) ? runtime::VersionNumbers(name) : std::vector<int>{};
  };
  std::vector<int> last_bad;
  for (const auto& [name, does_fail] : fails) {
    if (does_fail) last_bad = std::max(last_bad, release(name));
  }
  std::erase_if(fails, [&](const auto& one) {
    return !one.second && !release(one.first).empty() && release(one.first) < last_bad;
  });
}

// By the places at which they crash, in any toolchain.
std::vector<Places> BySite(Profiles profiles, const Places& members) {
  std::vector<std::pair<std::set<std::string>, Places>> parts;
  for (const size_t member : members) {
    std::pair joined(profiles[member]->fault_sites, Places{member});
    std::erase_if(parts, [&](const auto& old) {
      const auto is_shared = [&](const std::string& site) { return old.first.contains(site); };
      if (std::ranges::none_of(profiles[member]->fault_sites, is_shared)) return false;
      joined.first.insert(old.first.begin(), old.first.end());
      std::ranges::copy(old.second, std::back_inserter(joined.second));
      return true;
    });
    parts.push_back(std::move(joined));
  }
  std::vector<Places> all;
  all.reserve(parts.size());
  for (auto& [sites, part] : parts) all.push_back(std::move(part));
  return all;
}

// So that no toolchain fails one member of a part and passes another. Those of which most is known
// go first, so one that was tried with few toolchains never joins two others.
std::vector<Places> ByOutcomes(Profiles profiles, Places members) {
  std::ranges::sort(members, std::greater(), [&](size_t member) {
    return std::pair(profiles[member]->fails.size(), std::cref(profiles[member]->fails).get());
  });
  std::vector<Places> parts;
  std::vector<std::map<std::string, bool>> outcomes;
  for (const size_t member : members) {
    const std::map<std::string, bool>& own = profiles[member]->fails;
    size_t part = 0;
    while (part < parts.size() && !OutcomesAgree(own, outcomes[part])) ++part;
    parts.resize(std::max(parts.size(), part + 1));
    outcomes.resize(parts.size());
    parts[part].push_back(member);
    outcomes[part].insert(own.begin(), own.end());
  }
  return parts;
}

void AddByChain(Profiles profiles, const Places& members, std::vector<Places>& parts) {
  std::map<std::string, Places> chains;
  bool is_telling = false;
  for (const size_t member : members) {
    chains[profiles[member]->suspect.chain].push_back(member);
    is_telling = is_telling || profiles[member]->suspect.is_telling;
  }
  if (is_telling || chains.size() >= kChainsOfOneSuspect) {
    parts.push_back(members);
    return;
  }
  for (auto& [chain, part] : chains) parts.push_back(std::move(part));
}

}  // namespace

Profile::Profile(const Cause& cause) : fault_sites(cause.fault_sites) {
  if (cause.verdict.kind != oracles::Verdict::kFlaky) fails = cause.toolchains;
  const Levels levels = TellingLevelsOf(cause);
  if (!levels.empty()) fails["-O0"] = IsMistranslated(cause.signature, levels);
  suspect = SuspectOf(cause.signature, levels);
  if (cause.verdict.kind == oracles::Verdict::kHang && cause.signature.size() > kLongestTellingHang)
    suspect = {"a long kernel", suspect.chain, true};
  if (suspect.turns_on_registers) DropLuckyPasses(fails);
  // A refusal names its reason, where a crash's message is that of many.
  const bool is_named = !cause.message.empty() && cause.verdict.kind != oracles::Verdict::kCrash;
  if (is_named || !fault_sites.empty()) suspect = {.chain = suspect.chain, .is_telling = true};
  key = Cat(ScopeOf(cause), "\n", cause.message, "\n",
            fault_sites.empty() ? suspect.family : "by its address");
}

bool Profile::IsAlwaysWith(const Profile& other) const {
  return key == other.key && suspect.chain == other.suspect.chain &&
         suspect.is_telling == other.suspect.is_telling && fails == other.fails &&
         fault_sites == other.fault_sites;
}

std::vector<Places> Partition(Profiles profiles) {
  std::map<std::string_view, Places> by_key;
  for (size_t i = 0; i < profiles.size(); ++i) by_key[profiles[i]->key].push_back(i);
  std::vector<Places> parts;
  for (const auto& [key, members] : by_key) {
    if (!profiles[members[0]]->fault_sites.empty()) {
      std::ranges::move(BySite(profiles, members), std::back_inserter(parts));
      continue;
    }
    for (const Places& alike : ByOutcomes(profiles, members)) AddByChain(profiles, alike, parts);
  }
  return parts;
}

bool AreOneBug(const Cause& a, const Cause& b) {
  const Profile one(a);
  const Profile other(b);
  return Partition(std::array{&one, &other}).size() == 1;
}

}  // namespace warpsmith::triage
