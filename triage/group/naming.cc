#include "triage/group/naming.h"

#include <algorithm>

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

// 0 if they are two bugs, and the more the nearer they are.
int NearnessOf(const Cause& found, const Cause& known) {
  if (found.message != known.message || !MayShareACause(found.verdict, known.verdict)) return 0;
  if (found.fault_sites.size() + known.fault_sites.size() > 0 &&
      !CrashedInOneToolchain(found, known)) {
    Cause one = found;
    Cause other = known;
    one.fault_sites.clear();
    other.fault_sites.clear();
    return NearnessOf(one, other);
  }
  const Profile one(found);
  const Profile other(known);
  if (Partition(std::array{&one, &other}).size() > 1) return 0;
  return one.suspect.chain == other.suspect.chain ? 2 : 1;
}

}  // namespace

std::string KnownNameOf(const BugGroup& group, std::span<const Cause> known) {
  const Cause* best = nullptr;
  int most = 0;
  for (const Cause& one : known) {
    if (!OutcomesAgree(group.cause->toolchains, one.toolchains) && one.fault_sites.empty())
      continue;
    for (const auto& found : group.cases) {
      const int nearness = NearnessOf(*found, one);
      if (nearness > most) std::tie(best, most) = std::pair(&one, nearness);
    }
  }
  return best == nullptr ? "" : best->name;
}

}  // namespace warpsmith::triage
