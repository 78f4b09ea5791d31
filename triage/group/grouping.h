// Keeps the groups of a growing body of evidence, one for each bug. It reads no store and no clock.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "triage/group/evidence.h"
#include "triage/group/partition.h"

namespace warpsmith::triage {

struct BugGroup {
  std::shared_ptr<const Cause> cause = {};  // All that its records tell. Never null.
  int64_t hits = 0;
  std::set<std::string> former_ids = {};  // All others that lead to it.
  Causes cases = {};                      // The first cause of each of its ids, its own first.

  const std::string& id() const { return cause->id; }
  // A finding of a sweep, or one that was rebuilt from its example alone, has only an id at first.
  bool is_studied() const { return !cases.empty(); }
};

class Grouping {
 public:
  Grouping() = default;
  // `listed` are the ids that have a finding.
  explicit Grouping(std::span<const Evidence> records, const std::set<std::string>& listed = {});
  // It points into itself.
  Grouping(Grouping&&) = default;
  Grouping& operator=(Grouping&&) = default;

  void Add(const Evidence& record);
  // A group goes by the id that has a finding, or else by a known bug's, or else by the oldest.
  void SetListed(const std::string& id, bool is_listed);
  // Gives the id a group of its own, along with the cases that are most like its own.
  void KeepApart(const std::string& id);
  // The ids of the groups that may have changed since the last call.
  std::set<std::string> TakeChanged();

  const std::map<std::string, BugGroup>& groups() const { return groups_; }
  // By its id or a former one. Null if there is none, as for the next.
  const BugGroup* Find(const std::string& id) const;
  // The one that a record with this cause would be in.
  const BugGroup* Like(const Cause& cause) const;
  // An id whose evidence is the same as this, or nothing.
  std::string IdWithSame(const Cause& cause) const;
  // The first cause that was recorded with that very id. Null if there is none.
  const Cause* CauseOf(const std::string& id) const;

 private:
  // The records of one id.
  struct Member {
    std::string id;
    size_t age = 0;
    std::shared_ptr<const Cause> first = {};
    std::optional<Profile> profile = {};  // Of `first`.
    Cause all = {};
    int64_t hits = 0;
    std::set<std::string> aliases = {};
    bool is_listed = false;
    bool is_apart = false;
    std::string group = {};
  };
  using Members = std::vector<Member*>;

  static bool Leads(const Member* one, const Member* other);
  Member* MemberOf(const std::string& id);
  // Says whether its groups must be made anew.
  bool Note(const Evidence& record);
  void AddHits(Member& member, int64_t hits);
  void Regroup(Member& member);
  void MakeGroups(Members bug);

  std::map<std::string, Member> members_;
  std::map<std::string, std::string> aliases_;  // To the ids of members.
  std::map<std::string, Members> by_key_;       // Only those with one key are ever compared.
  std::map<std::string, BugGroup> groups_;
  std::set<std::string> changed_;
};

}  // namespace warpsmith::triage
