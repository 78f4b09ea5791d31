#include "triage/store/bug_tracker.h"

#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {

absl::Status BugTracker::Write(const std::function<absl::Status()>& work) {
  const std::lock_guard lock(mutex_);
  const absl::Status status = store_.Transaction([&] {
    if (is_loaded_) return work();
    ASSIGN_OR_RETURN(std::vector<Evidence> records, store_.evidence().Read());
    ASSIGN_OR_RETURN(const std::vector<Finding> findings, store_.findings().Read());
    grouping_ = GroupEvidence(std::move(records));
    redirected_.clear();
    orphans_.clear();
    for (const auto& [number, group] : grouping_.groups()) {
      if (group.cause->origin.empty()) orphans_.insert(group.id());
    }
    for (const Finding& finding : findings) orphans_.erase(finding.id);
    return work();
  });
  is_loaded_ = status.ok();
  return status;
}

absl::Status BugTracker::Append(Evidence record) {
  const BugGroup& group = grouping_.Add(record, [&](const BugGroup& gone, const BugGroup& kept) {
    return orphans_.contains(kept.id()) || store_.findings().IsTouched(gone.id());
  });
  RETURN_IF_ERROR(store_.evidence().Append(record));
  if (const BugGroup* audited = grouping_.Find(record.audit_of))
    RETURN_IF_ERROR(store_.findings().CopyHits(*audited));
  for (const std::string& former : group.former_ids) {
    if (std::exchange(redirected_[former], group.id()) != group.id())
      RETURN_IF_ERROR(store_.findings().Redirect(former, group.id()));
  }
  return store_.findings().CopyHits(group);
}

absl::Status BugTracker::Record(Evidence record) {
  return Write([&] { return Append(std::move(record)); });
}

absl::Status BugTracker::Introduce(const BugGroup& known) {
  if (grouping_.Find(known.id()) != nullptr) return absl::OkStatus();
  return Append({.id = known.id(), .cause = known.cause, .hits = 0, .is_bound = true});
}

absl::Status BugTracker::Load(const std::vector<Cause>& known) {
  return Write([&] {
    known_ = {};
    for (const Cause& cause : known) {
      Evidence record{.id = cause.id, .cause = std::make_shared<const Cause>(cause), .hits = 0};
      if (const BugGroup* same = grouping_.Like(cause)) {
        Cause both = *same->cause;
        Absorb(both, cause);
        record.id = same->id();
        record.is_bound = true;
        if (both != *same->cause) RETURN_IF_ERROR(Append(record));
        continue;
      }
      if (grouping_.Find(cause.id) != nullptr || known_.Find(cause.id) != nullptr)
        record.id = grouping_.FreeId(cause, &known_);
      known_.Add(record);
    }
    return absl::OkStatus();
  });
}

std::vector<const BugGroup*> BugTracker::Groups() const {
  std::vector<const BugGroup*> groups;
  for (const auto& [number, group] : grouping_.groups()) {
    if (!orphans_.contains(group.id())) groups.push_back(&group);
  }
  for (const auto& [number, group] : known_.groups()) {
    if (grouping_.Find(group.id()) == nullptr) groups.push_back(&group);
  }
  return groups;
}

Causes BugTracker::All() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const BugGroup* group : Groups()) causes.push_back(group->cause);
  return causes;
}

Causes BugTracker::KnownOrFrequent() const {
  constexpr int64_t kFrequentHits = 50;
  constexpr int64_t kFrequentCostlyHits = 3;
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const BugGroup* group : Groups()) {
    const Cause& cause = *group->cause;
    const int64_t enough = cause.is_costly ? kFrequentCostlyHits : kFrequentHits;
    if (cause.verdict.is_bug() && (!cause.origin.empty() || group->hits >= enough))
      causes.push_back(group->cause);
  }
  return causes;
}

BugTracker::Wants BugTracker::WantsOf(const Cause& cause, const Failure& reduced) const {
  const std::lock_guard lock(mutex_);
  const BugGroup* group = grouping_.Like(cause);
  if (group == nullptr) group = known_.Like(cause);
  if (group == nullptr || orphans_.contains(group->id())) return {};
  const std::optional<Finding> finding = store_.findings().Get(group->id()).value_or(std::nullopt);
  return {false, finding && IsBetterExample(Summarize(reduced), *finding),
          finding && !finding->from_cpp};
}

absl::Status BugTracker::RecordAttributed(QueuedFailure queued, const std::string& id,
                                          bool audits) {
  return Write([&] {
    if (const BugGroup* known = known_.Find(id)) RETURN_IF_ERROR(Introduce(*known));
    if (grouping_.Find(id) == nullptr) return absl::NotFoundError(Cat("no bug has the id ", id));
    RETURN_IF_ERROR(Append({.id = id}));
    RETURN_IF_ERROR(store_.progress().AddTotals({{"failures_attributed", 1}}));
    if (!audits) return store_.queue().Remove(queued.id);
    queued.audit_of = id;
    queued.familiar = false;
    return store_.queue().PutBack(queued);
  });
}

absl::StatusOr<std::optional<Finding>> BugTracker::RecordReduced(const QueuedFailure& queued,
                                                                 const Cause& likeness,
                                                                 Filing filing) {
  constexpr size_t kMostVariants = 40;
  FindingTable& findings = store_.findings();
  std::optional<Finding> fresh;
  RETURN_IF_ERROR(Write([&] {
    const BugGroup* group = nullptr;
    for (const Cause* cause : {&std::as_const(filing.cause), &likeness}) {
      if (group != nullptr) break;
      if (const BugGroup* known = known_.Like(*cause)) RETURN_IF_ERROR(Introduce(*known));
      group = grouping_.Like(*cause);
    }
    const std::string id = group != nullptr ? group->id() : grouping_.FreeId(filing.cause, &known_);
    const bool is_new = group == nullptr || orphans_.contains(id);
    ASSIGN_OR_RETURN(const std::optional<Finding> old, findings.Get(id));
    // The group that it was like may have changed while it was explained, so it may bring no
    // example.
    if (is_new && !filing.example) orphans_.insert(id);
    if (filing.example && (is_new || (old && IsBetterExample(filing.example->finding, *old)))) {
      Rename(filing.example->finding, id);
      filing.example->finding.from_cpp = filing.from_cpp || (old && old->from_cpp);
      ASSIGN_OR_RETURN(const Files files, FilesOf(*filing.example));
      RETURN_IF_ERROR(findings.PutExample(filing.example->finding, files));
      orphans_.erase(id);
    }
    if (filing.from_cpp) RETURN_IF_ERROR(findings.PutCppCase(id, FilesOfCppCase(*filing.from_cpp)));

    // The case of an audit that disagrees is worth a look, however many there are.
    const bool disagrees = !queued.audit_of.empty() && grouping_.Find(queued.audit_of) != group;
    ASSIGN_OR_RETURN(const auto variants, store_.evidence().ReadVariants(id));
    const bool keeps = variants.size() < kMostVariants || disagrees;
    RETURN_IF_ERROR(Append({.id = id,
                            .cause = std::make_shared<const Cause>(filing.cause),
                            .audit_of = queued.audit_of,
                            .milliseconds = filing.milliseconds,
                            .reduced = keeps ? PrintCase(filing.reduced) : ""}));
    const int64_t audits = queued.audit_of.empty() ? 0 : 1;
    RETURN_IF_ERROR(store_.progress().AddTotals(
        {{"failures_reduced", 1}, {"failures_attributed", -audits}, {"audits", audits}}));
    if (is_new) {
      ASSIGN_OR_RETURN(fresh, findings.Get(id));
    }
    return store_.queue().Remove(queued.id);
  }));
  return fresh;
}

absl::StatusOr<Finding> BugTracker::RecordByForm(const FindingDetails& details) {
  const std::string& id = details.finding.id;
  RETURN_IF_ERROR(Write([&] {
    if (grouping_.Find(id) == nullptr || orphans_.erase(id) > 0) {
      ASSIGN_OR_RETURN(const Files files, FilesOf(details));
      RETURN_IF_ERROR(store_.findings().PutExample(details.finding, files));
    }
    RETURN_IF_ERROR(Append({.id = id}));
    return store_.progress().AddTotals({{"failures_reduced", 1}});
  }));
  // A campaign may have joined it to a known bug, which has no folder.
  return store_.findings().Find(id).value_or(details.finding);
}

}  // namespace warpsmith::triage
