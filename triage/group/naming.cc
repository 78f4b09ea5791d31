#include "triage/group/naming.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "runtime/compile/compiler.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// Addresses tell nothing unless they are of one toolchain.
bool CrashedInOneToolchain(const Cause& a, const Cause& b) {
  return std::ranges::any_of(a.fault_sites, [&](const std::string& site) {
    return std::ranges::any_of(b.fault_sites, [&](const std::string& other) {
      return Split(site, ' ')[0] == Split(other, ' ')[0];
    });
  });
}

enum class Nearness : uint8_t { kOtherBug, kOneBug, kSameCase };

Nearness NearnessOf(const Cause& found, const Cause& known) {
  if (!runtime::SaysTheSame(known.message, found.message) ||
      !MayShareACause(found.verdict, known.verdict))
    return Nearness::kOtherBug;
  if (found.fault_sites.size() + known.fault_sites.size() > 0 &&
      !CrashedInOneToolchain(found, known)) {
    Cause one = found;
    Cause other = known;
    one.fault_sites.clear();
    other.fault_sites.clear();
    return NearnessOf(one, other);
  }
  if (!AreOneBug(found, known)) return Nearness::kOtherBug;
  // One common instruction is in many bugs, so it names one only if it also fails alike.
  const Suspect suspect = Profile(found).suspect;
  if (!suspect.is_telling && suspect.chain == suspect.family &&
      (found.verdict != known.verdict || found.levels != known.levels))
    return Nearness::kOtherBug;
  return found.signature == known.signature ? Nearness::kSameCase : Nearness::kOneBug;
}

}  // namespace

std::string KnownNameOf(const BugGroup& group, std::span<const Cause> known) {
  std::map<Nearness, std::set<std::string>> names;
  const Profile whole(*group.cause);
  for (const Cause& one : known) {
    if (!OutcomesAgree(whole.fails, Profile(one).fails) && one.fault_sites.empty()) continue;
    for (const auto& found : group.cases) names[NearnessOf(*found, one)].insert(one.name);
  }
  names.erase(Nearness::kOtherBug);
  return names.empty() ? "" : absl::StrJoin(names.rbegin()->second, " or ");
}

}  // namespace warpsmith::triage
