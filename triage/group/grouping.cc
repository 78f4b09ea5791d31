#include "triage/group/grouping.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// Alike causes have the same message. Unless that names their bug, they also share the address of a
// crash, a trait, or a family of ops but for the width of a float.
std::set<std::string> IndexKeys(const Cause& cause) {
  std::set<std::string> words = cause.fault_sites;
  if (!cause.message.empty() && cause.verdict.kind != oracles::Verdict::kCrash) words.emplace("");
  for (const Pattern& pattern : cause.patterns) {
    if (pattern.nodes.empty()) words.emplace("");
    for (const PatternNode& node : pattern.nodes) {
      words.insert(node.traits.begin(), node.traits.end());
      for (const auto& [label, needed] : node.forms)
        words.insert(absl::StrReplaceAll(FamilyOf(label), {{".half", ".float"}}));
    }
  }
  std::set<std::string> keys;
  for (const std::string& word : words) keys.insert(Cat(word, "\n", cause.message));
  return keys;
}

}  // namespace

void CauseIndex::Add(int64_t number, const Cause& cause) {
  for (const std::string& key : IndexKeys(cause)) by_key_[key].insert(number);
}

std::set<int64_t> CauseIndex::Candidates(const Cause& cause) const {
  std::set<int64_t> numbers;
  for (const std::string& key : IndexKeys(cause)) {
    if (const auto found = by_key_.find(key); found != by_key_.end())
      numbers.insert(found->second.begin(), found->second.end());
  }
  return numbers;
}

const BugGroup& Grouping::Add(Evidence& record, const Veto& veto) {
  const BugGroup* found = record.cause && !record.is_bound ? Like(record.cause) : nullptr;
  if (found == nullptr) found = Find(record.id);
  const int64_t number = found != nullptr ? found->number : next_number_++;
  BugGroup& group = groups_[number];
  if (found == nullptr) {
    const std::string id = record.id.empty() && record.cause ? FreeId(*record.cause) : record.id;
    group = {number, std::make_shared<const Cause>(Cause{id})};
    numbers_[id] = number;
  }
  group.hits += record.hits;
  if (const BugGroup* audited = Find(record.audit_of)) --groups_.at(audited->number).hits;
  AddFormerId(record.id, group);
  AddFormerId(record.former_id, group);
  const bool grew = record.cause && Extend(group, *record.cause);
  return grew && found != nullptr && !record.is_bound ? JoinGroupsLike(group, record, veto) : group;
}

const BugGroup* Grouping::Find(const std::string& id) const {
  const auto found = numbers_.find(id);
  return found == numbers_.end() || id.empty() ? nullptr : &groups_.at(found->second);
}

const BugGroup* Grouping::Like(const Cause& cause) const {
  const std::set<int64_t> candidates = index_.Candidates(cause);
  for (const auto same : {&IsCoveredBy, &AreOneBug}) {
    for (const int64_t number : candidates) {
      const auto found = groups_.find(number);
      if (found != groups_.end() && same(cause, *found->second.cause)) return &found->second;
    }
  }
  return nullptr;
}

const BugGroup* Grouping::Like(const std::shared_ptr<const Cause>& cause) const {
  const auto [answer, is_new] = answers_.try_emplace(cause, -1);
  if (const BugGroup* like = is_new ? Like(*cause) : nullptr) answer->second = like->number;
  return answer->second < 0 ? nullptr : &groups_.at(answer->second);
}

std::string Grouping::FreeId(const Cause& cause, const Grouping* other) const {
  for (int attempt = 0;; ++attempt) {
    std::string id = IdOf(cause, attempt);
    if (Find(id) == nullptr && (other == nullptr || other->Find(id) == nullptr)) return id;
  }
}

bool Grouping::Extend(BugGroup& group, const Cause& variant) {
  Cause both = group.is_studied() ? *group.cause : variant;
  if (group.is_studied()) Absorb(both, variant);
  both.id = group.id();
  if (both == *group.cause) return false;
  index_.Add(group.number, both);
  answers_.clear();
  group.cause = std::make_shared<const Cause>(std::move(both));
  return true;
}

void Grouping::AddFormerId(const std::string& id, BugGroup& group) {
  if (!id.empty() && numbers_.emplace(id, group.number).second) group.former_ids.insert(id);
}

BugGroup& Grouping::JoinGroupsLike(BugGroup& group, Evidence& record, const Veto& veto) {
  // One that was known before stays, then a finding rather than a flaky result, then the older.
  const auto rank = [](const BugGroup* one) {
    return std::tuple(one->cause->origin.empty(), !IsFinding(one->cause->verdict), one->number);
  };
  for (const int64_t number : index_.Candidates(*group.cause)) {
    if (number == group.number || !groups_.contains(number)) continue;
    BugGroup* kept = &group;
    BugGroup* gone = &groups_.at(number);
    if (!AreOneBug(*kept->cause, *gone->cause)) continue;
    if (rank(gone) < rank(kept)) std::swap(kept, gone);
    if (!gone->cause->origin.empty()) continue;
    if (veto && veto(*gone, *kept)) record.spared.insert(gone->id());
    if (record.spared.contains(gone->id())) continue;
    Extend(*kept, *gone->cause);
    kept->hits += gone->hits;
    gone->former_ids.insert(gone->id());
    for (const std::string& id : gone->former_ids) numbers_[id] = kept->number;
    kept->former_ids.merge(gone->former_ids);
    groups_.erase(groups_.find(gone->number));
    return JoinGroupsLike(*kept, record, veto);
  }
  return group;
}

Grouping GroupEvidence(std::vector<Evidence> records) {
  // What is one bug depends on what a group has gathered by then. So the records are taken in the
  // order of their numbers, which also keeps later evidence from undoing a group or its id.
  std::ranges::sort(records, [](const Evidence& a, const Evidence& b) {
    return a.number != b.number ? a.number < b.number : FingerprintOf(a) < FingerprintOf(b);
  });
  Grouping grouping;
  for (Evidence& record : records) grouping.Add(record);
  return grouping;
}

}  // namespace warpsmith::triage
