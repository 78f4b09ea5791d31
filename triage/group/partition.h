// Which reduced failures are one bug. docs/grouping.md gives the rules and their score.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "triage/group/cause.h"
#include "triage/group/suspect.h"

namespace warpsmith::triage {

// All that the partition goes by, of one cause.
struct Profile {
  explicit Profile(const Cause& cause);

  std::string key;  // Causes with other keys are other bugs.
  Suspect suspect;
  std::map<std::string, bool> fails;  // By toolchain, and for -O0.
  std::set<std::string> fault_sites;

  // Whether they are in one part, whatever else there is.
  bool IsAlwaysWith(const Profile& other) const;
};

// The numbers of the profiles of each bug. Their order does not change which are together.
std::vector<std::vector<size_t>> Partition(std::span<const Profile* const> profiles);

// Whether they would be one bug if there were no others.
bool AreOneBug(const Cause& a, const Cause& b);

}  // namespace warpsmith::triage
