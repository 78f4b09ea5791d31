// Whether the references of a user's kernel are enough to pass it: they must agree with each
// other, and leave something of each output to compare.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "oracles/judge/subject.h"

namespace warpsmith::oracles {

struct Disagreement {
  size_t launch = 0;   // Of the second subject.
  std::string detail;  // The first subject's value is the one that is "expected".
  std::string excuse;  // As from ExcuseFor.
};

// With any number of samples. The number of its launches, if it lacks that one.
size_t PlaceOfLaunch(const Subject& subject, ir::Launch launch);

// On a launch that both have, in an output that the user did not declare. One with no excuse comes
// first.
std::optional<Disagreement> FindDisagreement(const Subject& first, const Subject& second);

// Over the launches of several subjects.
class ComparedOutputs {
 public:
  void Add(const Subject& subject);
  // Why a pass would be empty. Every output that is written must be compared in part, unless
  // `may_leave_open` says that one need not be whose bits the ISA leaves open, as it does a
  // clock's.
  std::string Gap(const std::function<bool()>& may_leave_open) const;

 private:
  std::map<std::string, bool> is_compared_;  // For each output that is written.
  std::set<std::string> with_unset_;
  std::string stores_unset_;
};

}  // namespace warpsmith::oracles
