// Which causes are worth comparing, so that filing one does not cost a look at all the others.
#pragma once

#include <map>
#include <set>
#include <string>

#include "triage/group/cause.h"

namespace warpsmith::triage {

class CauseIndex {
 public:
  // Again whenever the cause of that number grows.
  void Add(int64_t number, const Cause& cause);
  // All that it may be covered by or one bug with, and some more.
  std::set<int64_t> Candidates(const Cause& cause) const;

 private:
  std::map<std::string, std::set<int64_t>> by_key_;
};

}  // namespace warpsmith::triage
