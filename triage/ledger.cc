#include "triage/ledger.h"

#include <algorithm>

#include "ir/status_macros.h"
#include "triage/group/probe.h"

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

std::shared_ptr<const Cause> Both(Cause cause, const Cause& variant) {
  Absorb(cause, variant);
  return std::make_shared<const Cause>(std::move(cause));
}

}  // namespace

absl::Status Ledger::Load(const std::vector<Cause>& known) {
  ASSIGN_OR_RETURN(auto stored, store_.ReadCauses());
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store_.ReadFindings());
  const std::lock_guard lock(mutex_);
  entries_.clear();
  for (auto& [cause, hits] : stored) {
    const auto finding = std::ranges::find(findings, cause.id, &Finding::id);
    entries_.push_back({std::make_shared<const Cause>(std::move(cause)), hits,
                        finding == findings.end() ? std::nullopt : std::optional(*finding)});
  }
  for (Cause cause : known) {
    if (Entry* same = EntryLike(cause)) {
      same->cause = Both(*same->cause, cause);
      continue;
    }
    if (EntryOf(cause.id) != nullptr) cause.id = FreeId(cause);
    entries_.push_back({std::make_shared<const Cause>(std::move(cause))});
  }
  return absl::OkStatus();
}

Causes Ledger::All() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const Entry& entry : entries_) causes.push_back(entry.cause);
  return causes;
}

Causes Ledger::KnownOrFrequent() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const Entry& entry : entries_) {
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
  Entry updated = entry != nullptr ? *entry : Entry{};
  filing.cause = entry != nullptr ? *Both(*entry->cause, filing.evidence) : filing.evidence;
  if (entry == nullptr) filing.cause.id = FreeId(filing.cause);
  if (entry != nullptr && filing.example &&
      !IsBetterExample(filing.example->reduced, entry->finding))
    filing.example.reset();
  const bool from_cpp = filing.from_cpp || (updated.finding && updated.finding->from_cpp);
  if (filing.example) {
    Finding& finding = filing.example->finding;
    Rename(finding, filing.cause.id);
    filing.cause.title = finding.title;
    finding.from_cpp = from_cpp;
    updated.finding = finding;
  }
  RETURN_IF_ERROR(store_.RecordReduced(queued, filing));
  if (updated.finding) updated.finding->from_cpp = from_cpp;
  updated.cause = std::make_shared<const Cause>(filing.cause);
  updated.hits += queued.audit_of == filing.cause.id ? 0 : 1;
  if (entry == nullptr) return entries_.emplace_back(std::move(updated)).finding;
  *entry = std::move(updated);
  RETURN_IF_ERROR(JoinEntriesLike(filing.cause.id));
  return std::nullopt;
}

absl::StatusOr<std::string> Ledger::Adopt(const Cause& cause, Adoption adoption) {
  const std::lock_guard lock(mutex_);
  // A finding of an old release or of a sweep has no cause, and goes by its id.
  Entry* entry = cause.verdict.empty() ? EntryOf(cause.id) : EntryLike(cause);
  Cause both = entry != nullptr ? *Both(*entry->cause, cause) : cause;
  if (entry == nullptr) {
    if (EntryOf(cause.id) != nullptr) both.id = FreeId(cause);
    entry = &entries_.emplace_back();
  }
  adoption.is_better = adoption.finding && (!entry->finding || RankOfExample(*adoption.finding) <
                                                                   RankOfExample(*entry->finding));
  if (adoption.finding && adoption.is_better) {
    entry->finding = adoption.finding;
    both.title = adoption.finding->title;
    both.origin.clear();
  }
  entry->cause = std::make_shared<const Cause>(both);
  RETURN_IF_ERROR(store_.Adopt(both, adoption));
  if (!cause.verdict.empty()) RETURN_IF_ERROR(JoinEntriesLike(both.id));
  return both.id;
}

std::string Ledger::PresentId(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return EntryOf(id)->cause->id;
}

Ledger::Entry* Ledger::EntryLike(const Cause& cause) {
  // One that has its very pattern comes before one that has a variant.
  for (const auto same : {&IsCoveredBy, &AreOneBug}) {
    for (Entry& entry : entries_) {
      if (same(cause, *entry.cause)) return &entry;
    }
  }
  return nullptr;
}

Ledger::Entry* Ledger::EntryOf(const std::string& id) {
  for (Entry& entry : entries_) {
    if (entry.cause->id == id || entry.former_ids.contains(id)) return &entry;
  }
  return nullptr;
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
                      entry);
  };
  for (Entry& other : entries_) {
    Entry* kept = EntryOf(id);
    Entry* gone = &other;
    if (kept == gone || !AreOneBug(*kept->cause, *gone->cause)) continue;
    if (rank(gone) < rank(kept)) std::swap(kept, gone);
    const std::shared_ptr<const Cause> both = Both(*kept->cause, *gone->cause);
    ASSIGN_OR_RETURN(const bool joined, store_.Join(gone->cause->id, *both));
    if (!joined) continue;
    kept->cause = both;
    kept->hits += gone->hits;
    kept->former_ids.merge(gone->former_ids);
    kept->former_ids.insert(gone->cause->id);
    if (kept->finding && gone->finding) kept->finding->from_cpp |= gone->finding->from_cpp;
    entries_.erase(entries_.begin() + (gone - entries_.data()));
    return JoinEntriesLike(id);
  }
  return absl::OkStatus();
}

}  // namespace warpsmith
