#include "triage/group/grouping.h"

#include <algorithm>

#include "triage/pattern/widen.h"

namespace warpsmith::triage {

Grouping::Grouping(std::span<const Evidence> records, const std::set<std::string>& listed) {
  for (const Evidence& record : records) Note(record);
  for (auto& [id, member] : members_) member.is_listed = listed.contains(id);
  for (auto& [id, member] : members_) {
    if (member.group.empty()) Regroup(member);
  }
}

Grouping::Member* Grouping::MemberOf(const std::string& id) {
  const auto alias = aliases_.find(id);
  const auto found = members_.find(alias == aliases_.end() ? id : alias->second);
  return found == members_.end() ? nullptr : &found->second;
}

void Grouping::AddHits(Member& member, int64_t hits) {
  member.hits += hits;
  if (member.group.empty()) return;
  groups_.at(member.group).hits += hits;
  changed_.insert(member.group);
}

bool Grouping::Note(const Evidence& record) {
  bool changes = MemberOf(record.id) == nullptr;
  if (changes) members_.emplace(record.id, Member{record.id, members_.size()});
  Member& member = *MemberOf(record.id);
  AddHits(member, record.hits);
  if (Member* audited = MemberOf(record.audit_of)) AddHits(*audited, -1);
  if (!record.former_id.empty() && MemberOf(record.former_id) == nullptr) {
    aliases_[record.former_id] = member.id;
    member.aliases.insert(record.former_id);
    changes = true;
  }
  if (!record.cause || record.cause == member.first) return changes;
  if (member.first) return Absorb(member.all, *record.cause) || changes;
  member.first = record.cause;
  member.all = *record.cause;
  by_key_[member.profile.emplace(*record.cause).key].push_back(&member);
  return true;
}

void Grouping::Add(const Evidence& record) {
  if (Note(record)) Regroup(*MemberOf(record.id));
}

void Grouping::SetListed(const std::string& id, bool is_listed) {
  Member* member = MemberOf(id);
  if (member != nullptr && std::exchange(member->is_listed, is_listed) != is_listed)
    Regroup(*member);
}

void Grouping::KeepApart(const std::string& id) {
  Member* member = MemberOf(id);
  if (member != nullptr && !std::exchange(member->is_apart, true)) Regroup(*member);
}

std::set<std::string> Grouping::TakeChanged() {
  std::erase_if(changed_, [&](const std::string& id) { return !groups_.contains(id); });
  return std::exchange(changed_, {});
}

bool Grouping::Leads(const Member* one, const Member* other) {
  const auto rank = [](const Member* member) {
    return std::tuple(member->is_apart, !member->is_listed, member->all.origin.empty(),
                      member->age);
  };
  return rank(one) < rank(other);
}

void Grouping::Regroup(Member& member) {
  const Members alike = member.profile ? by_key_.at(member.profile->key) : Members{&member};
  std::vector<const Profile*> profiles;
  for (const Member* one : alike) {
    groups_.erase(one->group);
    if (one->profile) profiles.push_back(&*one->profile);
  }
  if (profiles.empty()) return MakeGroups(alike);
  for (const std::vector<size_t>& part : Partition(profiles)) {
    Members bug;
    for (const size_t number : part) bug.push_back(alike[number]);
    MakeGroups(std::move(bug));
  }
}

void Grouping::MakeGroups(Members bug) {
  std::ranges::sort(bug, Leads);
  const auto chain_of = [](const Member* one) {
    return one->profile ? one->profile->suspect.chain : "";
  };
  std::map<std::string, const Member*> heads = {{chain_of(bug[0]), bug[0]}};  // By chain.
  for (const Member* member : bug) {
    if (member->is_apart) heads.try_emplace(chain_of(member), member);
  }
  std::map<const Member*, Members> entries;
  for (Member* member : bug) {
    const auto nearest = heads.find(chain_of(member));
    const bool follows = nearest != heads.end() && !member->is_listed;
    Members& entry = entries[member->is_apart ? member : follows ? nearest->second : bug[0]];
    entry.insert(member->is_apart ? entry.begin() : entry.end(), member);
  }
  for (const auto& [head, members] : entries) {
    BugGroup& group = groups_[head->id];
    Cause cause = head->all;
    std::set<std::string> chains;
    for (Member* member : members) {
      member->group = head->id;
      group.hits += member->hits;
      group.former_ids.insert(member->aliases.begin(), member->aliases.end());
      if (member->first) group.cases.push_back(member->first);
      chains.insert(chain_of(member));
      if (member == head) continue;
      group.former_ids.insert(member->id);
      Absorb(cause, member->all);
    }
    const size_t forms = std::max(chains.size(), cause.patterns.size());
    std::ranges::move(WidePatternsOf(cause.patterns), std::back_inserter(cause.patterns));
    // A rare instruction that has failed beside several others is avoided beside any.
    for (const Member* member : members) {
      if (forms < kFormsOfAWidePattern || !member->profile) break;
      const Suspect& suspect = member->profile->suspect;
      if (suspect.workaround) AddPattern(AnyOf(suspect.family, *suspect.workaround), cause);
    }
    cause.id = head->id;
    group.cause = std::make_shared<const Cause>(std::move(cause));
    changed_.insert(head->id);
  }
}

const BugGroup* Grouping::Find(const std::string& id) const {
  const auto alias = aliases_.find(id);
  const auto found = members_.find(alias == aliases_.end() ? id : alias->second);
  return found == members_.end() ? nullptr : &groups_.at(found->second.group);
}

const BugGroup* Grouping::Like(const Cause& cause) const {
  const Profile own(cause);
  const auto alike = by_key_.find(own.key);
  if (alike == by_key_.end()) return nullptr;
  std::vector<const Profile*> profiles;
  for (const Member* one : alike->second) {
    if (one->profile) profiles.push_back(&*one->profile);
  }
  profiles.push_back(&own);
  for (std::vector<size_t>& part : Partition(profiles)) {
    if (std::erase(part, alike->second.size()) == 0 || part.empty()) continue;
    const auto member = [&](size_t number) { return alike->second[number]; };
    return Find(member(std::ranges::min(part, Leads, member))->id);
  }
  return nullptr;
}

std::string Grouping::IdWithSame(const Cause& cause) const {
  const Profile own(cause);
  const auto alike = by_key_.find(own.key);
  if (alike == by_key_.end()) return "";
  const auto same = std::ranges::find_if(alike->second, [&](const Member* one) {
    return one->profile && one->profile->IsAlwaysWith(own);
  });
  return same == alike->second.end() ? "" : (*same)->id;
}

const Cause* Grouping::CauseOf(const std::string& id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : found->second.first.get();
}

}  // namespace warpsmith::triage
