#include "triage/group/ledger.h"

#include <algorithm>

#include "support/status_macros.h"
#include "triage/evidence/probe.h"

namespace warpsmith {
namespace {

constexpr int64_t kFrequentHits = 50;
constexpr int64_t kFrequentCostlyHits = 3;

// The least is the best.
auto RankOfExample(const Finding& finding) {
  const absl::StatusOr<Verdict> verdict = Verdict::FromName(finding.verdict);
  return std::tuple(!finding.is_finding, !verdict.ok() || IsCostlyToRepeat(*verdict),
                    finding.operations);
}

bool IsBetterExample(const Failure& reduced, const std::optional<Finding>& old) {
  return old && RankOfExample(Summarize(reduced)) < RankOfExample(*old);
}

// A finding of a sweep, or one that was rebuilt from its example alone, has an id and no cause.
Cause Both(Cause cause, const Cause& variant) {
  if (variant.verdict.empty()) return cause;
  if (!cause.verdict.empty()) {
    Absorb(cause, variant);
    return cause;
  }
  Cause first = variant;
  first.id = cause.id;
  return first;
}

}  // namespace

absl::Status Ledger::Load(const std::vector<Cause>& known) {
  ASSIGN_OR_RETURN(auto stored, store_.ReadCauses());
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store_.ReadFindings());
  ASSIGN_OR_RETURN(const auto former_ids, store_.ReadFormerIds());
  const std::lock_guard lock(mutex_);
  entries_.clear();
  numbers_.clear();
  index_ = {};
  for (auto& [cause, hits] : stored) AddEntry(std::move(cause)).hits = hits;
  for (const Finding& finding : findings) {
    Entry* entry = EntryOf(finding.id);
    if (entry == nullptr) entry = &AddEntry({finding.id});
    entry->finding = finding;
    entry->was_loaded = true;
  }
  for (const auto& [former, now] : former_ids) {
    Entry* entry = EntryOf(now);
    if (entry != nullptr && numbers_.emplace(former, entry->number).second)
      entry->ids.push_back(former);
  }
  for (Cause cause : known) {
    if (Entry* same = EntryLike(cause)) {
      SetCause(*same, Both(*same->cause, cause));
      continue;
    }
    if (EntryOf(cause.id) != nullptr) cause.id = FreeId(cause);
    AddEntry(std::move(cause));
  }
  return absl::OkStatus();
}

Causes Ledger::All() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const auto& [number, entry] : entries_) causes.push_back(entry.cause);
  return causes;
}

Causes Ledger::KnownOrFrequent() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const auto& [number, entry] : entries_) {
    const int64_t enough = entry.cause->is_costly ? kFrequentCostlyHits : kFrequentHits;
    if (NamesABug(entry.cause->verdict) && (!entry.cause->origin.empty() || entry.hits >= enough))
      causes.push_back(entry.cause);
  }
  return causes;
}

Ledger::Wants Ledger::WantsOf(const Cause& cause, const Failure& reduced) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = EntryLike(cause);
  if (entry == nullptr) return {};
  return {false, IsBetterExample(reduced, entry->finding),
          entry->finding && !entry->finding->from_cpp};
}

absl::Status Ledger::RecordAttributed(QueuedFailure queued, const std::string& id, bool audits) {
  const std::lock_guard lock(mutex_);
  Entry& entry = *EntryOf(id);
  if (audits) queued.audit_of = entry.cause->id;
  RETURN_IF_ERROR(store_.RecordAttributed(queued, *entry.cause));
  ++entry.hits;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Finding>> Ledger::RecordReduced(QueuedFailure queued,
                                                             const Cause& likeness, Filing filing) {
  const std::lock_guard lock(mutex_);
  if (const Entry* audited = EntryOf(queued.audit_of)) queued.audit_of = audited->cause->id;
  Entry* entry = EntryLike(likeness);
  const bool is_new = entry == nullptr;
  filing.cause = is_new ? filing.evidence : Both(*entry->cause, filing.evidence);
  if (is_new) filing.cause.id = FreeId(filing.cause);
  if (!is_new && filing.example && !IsBetterExample(filing.example->reduced, entry->finding))
    filing.example.reset();
  std::optional<Finding> finding = is_new ? std::nullopt : entry->finding;
  const bool from_cpp = filing.from_cpp || (finding && finding->from_cpp);
  if (filing.example) {
    Rename(filing.example->finding, filing.cause.id);
    filing.example->finding.from_cpp = from_cpp;
    finding = filing.example->finding;
    filing.cause.title = finding->title;
  }
  RETURN_IF_ERROR(store_.RecordReduced(queued, filing));
  if (finding) {
    finding->from_cpp = from_cpp;
    ASSIGN_OR_RETURN(finding->folder, store_.FolderOf(finding->id));
  }
  if (is_new) entry = &AddEntry(filing.cause);
  SetCause(*entry, filing.cause);
  entry->finding = finding;
  entry->hits += queued.audit_of == filing.cause.id ? 0 : 1;
  if (is_new) return finding;
  RETURN_IF_ERROR(JoinEntriesLike(filing.cause.id));
  return std::nullopt;
}

absl::StatusOr<std::string> Ledger::Adopt(const Cause& cause, Adoption adoption) {
  const std::lock_guard lock(mutex_);
  Entry* entry = EntryLike(cause);
  Entry* namesake = EntryOf(cause.id);
  // With no cause to go by, it goes by its id.
  if (entry == nullptr && namesake != nullptr &&
      (cause.verdict.empty() || namesake->cause->verdict.empty()))
    entry = namesake;
  Cause both = entry != nullptr ? Both(*entry->cause, cause) : cause;
  const bool may_join = entry == nullptr || both != *entry->cause;
  if (entry == nullptr) {
    if (namesake != nullptr) both.id = FreeId(cause);
    entry = &AddEntry(both);
  }
  adoption.is_better = adoption.finding.has_value();
  if (adoption.finding && entry->finding) {
    // The example of an earlier merge gives way to its equal, which may have been bisected since.
    const auto order = RankOfExample(*adoption.finding) <=> RankOfExample(*entry->finding);
    adoption.is_better = std::is_lt(order) || (std::is_eq(order) && entry->was_loaded);
  }
  if (adoption.finding && adoption.is_better) {
    entry->finding = adoption.finding;
    entry->was_loaded = false;
    both.title = adoption.finding->title;
    both.origin.clear();
  }
  SetCause(*entry, both);
  RETURN_IF_ERROR(store_.Adopt(both, adoption));
  if (may_join) RETURN_IF_ERROR(JoinEntriesLike(both.id));
  return both.id;
}

std::string Ledger::PresentId(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = EntryOf(id);
  return entry == nullptr ? "" : entry->cause->id;
}

Ledger::Entry& Ledger::AddEntry(Cause cause) {
  const int64_t number = next_number_++;
  Entry& entry = entries_[number] = {.number = number, .ids = {cause.id}};
  numbers_[cause.id] = number;
  SetCause(entry, std::move(cause));
  return entry;
}

void Ledger::SetCause(Entry& entry, Cause cause) {
  if (entry.cause && *entry.cause == cause) return;
  index_.Add(entry.number, cause);
  entry.cause = std::make_shared<const Cause>(std::move(cause));
}

Ledger::Entry* Ledger::EntryLike(const Cause& cause) {
  const std::set<int64_t> candidates = index_.Candidates(cause);
  // One that has its very pattern comes before one that has a variant.
  for (const auto same : {&IsCoveredBy, &AreOneBug}) {
    for (const int64_t number : candidates) {
      const auto found = entries_.find(number);
      if (found != entries_.end() && same(cause, *found->second.cause)) return &found->second;
    }
  }
  return nullptr;
}

Ledger::Entry* Ledger::EntryOf(const std::string& id) {
  const auto found = numbers_.find(id);
  return found == numbers_.end() ? nullptr : &entries_.at(found->second);
}

std::string Ledger::FreeId(const Cause& cause) {
  for (int attempt = 0;; ++attempt) {
    if (std::string id = IdOf(cause, attempt); EntryOf(id) == nullptr) return id;
  }
}

absl::Status Ledger::JoinEntriesLike(const std::string& id) {
  // One that was known before stays, then a finding rather than a flaky result, then the older.
  const auto rank = [](const Entry* entry) {
    return std::tuple(entry->finding.has_value(), entry->finding && !entry->finding->is_finding,
                      entry->number);
  };
  for (const int64_t number : index_.Candidates(*EntryOf(id)->cause)) {
    if (!entries_.contains(number)) continue;
    Entry* kept = EntryOf(id);
    Entry* gone = &entries_.at(number);
    if (kept == gone || !AreOneBug(*kept->cause, *gone->cause)) continue;
    if (rank(gone) < rank(kept)) std::swap(kept, gone);
    Cause both = Both(*kept->cause, *gone->cause);
    ASSIGN_OR_RETURN(const bool joined, store_.Join(gone->cause->id, both));
    if (!joined) continue;
    SetCause(*kept, std::move(both));
    kept->hits += gone->hits;
    for (const std::string& former : gone->ids) {
      numbers_[former] = kept->number;
      kept->ids.push_back(former);
    }
    if (kept->finding && gone->finding) kept->finding->from_cpp |= gone->finding->from_cpp;
    entries_.erase(entries_.find(gone->number));
    return JoinEntriesLike(id);
  }
  return absl::OkStatus();
}

}  // namespace warpsmith
