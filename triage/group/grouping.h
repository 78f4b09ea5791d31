// Sorts evidence into groups, one for each bug. It reads no store and no clock.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "triage/evidence/evidence.h"

namespace warpsmith::triage {

struct BugGroup {
  int64_t number = 0;                       // The older, the lower.
  std::shared_ptr<const Cause> cause = {};  // All that its records tell. Never null.
  int64_t hits = 0;
  std::set<std::string> former_ids = {};

  const std::string& id() const { return cause->id; }
  // A finding of a sweep, or one that was rebuilt from its example alone, has only an id at first.
  bool is_studied() const { return cause->verdict.kind != oracles::Verdict::kPass; }
};

// Which causes are worth comparing, so that filing one does not cost a look at all the others.
class CauseIndex {
 public:
  // Again whenever the cause of that number grows.
  void Add(int64_t number, const Cause& cause);
  // All that it may be covered by or one bug with, and some more.
  std::set<int64_t> Candidates(const Cause& cause) const;

 private:
  std::map<std::string, std::set<int64_t>> by_key_;
};

class Grouping {
 public:
  using Veto = std::function<bool(const BugGroup& gone, const BugGroup& kept)>;

  // Takes in a record that is later than all so far, and gives its group. Each join that `veto`
  // forbids is noted in the record, which then has the same effect with no veto.
  const BugGroup& Add(Evidence& record, const Veto& veto = nullptr);

  // By their numbers.
  const std::map<int64_t, BugGroup>& groups() const { return groups_; }
  // By its id or a former one. Null if there is none, as for the next.
  const BugGroup* Find(const std::string& id) const;
  // One that has its very pattern comes before one that has a variant, and then the older.
  const BugGroup* Like(const Cause& cause) const;
  // The same, and quick when it is asked again, as it is for the many records that share a cause.
  const BugGroup* Like(const std::shared_ptr<const Cause>& cause) const;
  // An id for it that leads to no group, here or in `other`.
  std::string FreeId(const Cause& cause, const Grouping* other = nullptr) const;

 private:
  // Says whether that changed the group's cause.
  bool Extend(BugGroup& group, const Cause& variant);
  void AddFormerId(const std::string& id, BugGroup& group);
  // A variant may show that two groups are one bug. Gives the one that `group` is then part of.
  BugGroup& JoinGroupsLike(BugGroup& group, Evidence& record, const Veto& veto);

  std::map<int64_t, BugGroup> groups_;
  std::map<std::string, int64_t> numbers_;  // By id.
  CauseIndex index_;
  // What Like has answered since a group's cause last changed: a number, or -1 for none.
  mutable std::map<std::weak_ptr<const Cause>, int64_t, std::owner_less<>> answers_;
  int64_t next_number_ = 0;
};

// The groups depend on the records alone, in whatever order they are given.
Grouping GroupEvidence(std::vector<Evidence> records);

}  // namespace warpsmith::triage
