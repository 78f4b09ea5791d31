#include "triage/store/bug_tracker.h"

#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/group/naming.h"

namespace warpsmith::triage {

absl::Status BugTracker::Write(const std::function<absl::Status()>& work) {
  const std::lock_guard lock(mutex_);
  const absl::Status status = store_.Transaction([&] {
    if (!is_loaded_) RETURN_IF_ERROR(ReadStore());
    RETURN_IF_ERROR(work());
    return UpdateFindings();
  });
  is_loaded_ = status.ok();
  return status;
}

absl::Status BugTracker::ReadStore() {
  ASSIGN_OR_RETURN(std::vector<Evidence> records, store_.evidence().Read());
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store_.findings().Read());
  ASSIGN_OR_RETURN(redirected_, store_.findings().ReadFormerIds());
  listed_.clear();
  for (const Finding& finding : findings) listed_.insert(finding.id);
  std::map<std::string, const Cause*> taken;
  for (const Evidence& record : records) {
    if (record.cause) taken.emplace(record.id, record.cause.get());
  }
  unhit_.clear();
  for (Cause cause : known_) {
    // Release 1.0.0 could give two bugs one id.
    if (const auto namesake = taken.find(cause.id);
        namesake != taken.end() && !AreOneBug(*namesake->second, cause))
      cause.id = IdOf(PrintCause(cause));
    if (taken.contains(cause.id)) continue;
    records.push_back({.id = cause.id, .cause = std::make_shared<const Cause>(cause), .hits = 0});
    taken.emplace(cause.id, records.back().cause.get());
    unhit_.emplace(cause.id, records.back());
  }
  grouping_ = Grouping(records, listed_);
  return UpdateFindings();
}

absl::Status BugTracker::Load(std::vector<Cause> known, std::vector<Cause> named) {
  {
    const std::lock_guard lock(mutex_);
    named_ = std::move(named);
    named_.insert(named_.end(), known.begin(), known.end());
    known_ = std::move(known);
    is_loaded_ = false;
  }
  return Write([] { return absl::OkStatus(); });
}

absl::Status BugTracker::Append(const Evidence& record) {
  grouping_.Add(record);
  // With these, a later run that is not given them knows the bug all the same.
  const BugGroup& group = *grouping_.Find(record.id);
  std::vector<std::string> ids = {group.id()};
  if (!unhit_.empty()) ids.insert(ids.end(), group.former_ids.begin(), group.former_ids.end());
  for (const std::string& id : ids) {
    if (const auto known = unhit_.extract(id))
      RETURN_IF_ERROR(store_.evidence().Append(known.mapped()));
  }
  return store_.evidence().Append(record);
}

absl::Status BugTracker::UpdateFindings() {
  // Each pass may keep a finding apart, and so change more groups.
  for (std::set<std::string> ids = grouping_.TakeChanged(); !ids.empty();
       ids = grouping_.TakeChanged()) {
    for (const std::string& id : ids) {
      if (!unhit_.contains(id)) RETURN_IF_ERROR(UpdateFinding(*grouping_.Find(id)));
    }
  }
  return absl::OkStatus();
}

absl::Status BugTracker::UpdateFinding(const BugGroup& group) {
  FindingTable& findings = store_.findings();
  for (const std::string& former : group.former_ids) {
    if (listed_.contains(former) && findings.IsTouched(former)) {
      grouping_.KeepApart(std::string(former));
      return absl::OkStatus();
    }
  }
  if (redirected_.erase(group.id()) > 0) RETURN_IF_ERROR(findings.Unredirect(group.id()));
  std::vector<std::string> joined;
  for (const std::string& former : group.former_ids) {
    if (unhit_.contains(former)) continue;
    const bool was_listed = listed_.erase(former) > 0;
    if (std::exchange(redirected_[former], group.id()) != group.id() || was_listed)
      RETURN_IF_ERROR(findings.Redirect(former, group.id()));
    if (was_listed) joined.push_back(former);
  }
  RETURN_IF_ERROR(findings.CopyHits(group));
  if (listed_.contains(group.id()))
    RETURN_IF_ERROR(findings.SetKnownAs(group.id(), KnownNameOf(group, named_)));
  for (const std::string& id : joined) grouping_.SetListed(id, false);
  return absl::OkStatus();
}

absl::Status BugTracker::Record(Evidence record) {
  return Write([&] { return Append(record); });
}

bool BugTracker::IsOrphan(const BugGroup& group) const {
  return !listed_.contains(group.id()) && group.cause->origin.empty();
}

absl::Status BugTracker::RequeueOrphans() {
  return Write([&] {
    for (const auto& [id, group] : grouping_.groups()) {
      if (!IsOrphan(group) || group.hits <= 0) continue;
      ASSIGN_OR_RETURN(const std::vector<std::string> cases, store_.evidence().ReadVariants(id));
      const absl::StatusOr<ir::Case> test = routes::ParseCase(cases.empty() ? "" : cases[0]);
      const auto failing = std::ranges::find(group.cause->toolchains, true,
                                             [](const auto& one) { return one.second; });
      if (test.ok() && failing != group.cause->toolchains.end())
        RETURN_IF_ERROR(
            store_.queue().AddAudit({*test, group.cause->verdict.verdict(), failing->first}, id));
    }
    return absl::OkStatus();
  });
}

Causes BugTracker::All() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const auto& [id, group] : grouping_.groups()) {
    if (!IsOrphan(group)) causes.push_back(group.cause);
  }
  return causes;
}

Causes BugTracker::KnownOrFrequent() const {
  // More failures of a bug than this tell little, and each costs triage time.
  constexpr int64_t kFrequentHits = 3;
  constexpr int64_t kFrequentCostlyHits = 2;
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const auto& [id, group] : grouping_.groups()) {
    const Cause& cause = *group.cause;
    const int64_t enough = cause.is_costly ? kFrequentCostlyHits : kFrequentHits;
    const bool is_known =
        std::ranges::any_of(group.cases, [](const auto& one) { return !one->origin.empty(); });
    if (cause.verdict.is_bug() && !IsOrphan(group) && (is_known || group.hits >= enough))
      causes.push_back(group.cause);
  }
  return causes;
}

BugTracker::Wants BugTracker::WantsOf(const Cause& cause, const Finding& example) const {
  const std::lock_guard lock(mutex_);
  const BugGroup* group = grouping_.Like(cause);
  if (group == nullptr || IsOrphan(*group)) return {};
  const std::optional<Finding> finding = store_.findings().Get(group->id()).value_or(std::nullopt);
  return {false, finding && IsBetterExample(example, *finding), finding && !finding->from_cpp};
}

absl::Status BugTracker::RecordAttributed(QueuedFailure queued, const std::string& id,
                                          bool audits) {
  return Write([&] {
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
                                                                 Filing filing) {
  constexpr size_t kMostVariants = 40;
  FindingTable& findings = store_.findings();
  std::optional<Finding> fresh;
  RETURN_IF_ERROR(Write([&] {
    // Another id for the same evidence would only cost room.
    const std::string same = grouping_.IdWithSame(filing.cause);
    const std::string own = same.empty() ? filing.id : same;
    const BugGroup* like = grouping_.Like(filing.cause);
    ASSIGN_OR_RETURN(const auto variants,
                     store_.evidence().ReadVariants(like != nullptr ? like->id() : own));
    // The case of an audit that disagrees is worth a look, however many there are.
    const bool keeps = same.empty() || variants.size() < kMostVariants ||
                       (!queued.audit_of.empty() && grouping_.Find(queued.audit_of) != like);
    RETURN_IF_ERROR(Append({.id = own,
                            .cause = std::make_shared<const Cause>(filing.cause),
                            .audit_of = queued.audit_of,
                            .milliseconds = filing.milliseconds,
                            .reduced = keeps ? filing.reduced : "",
                            .source = queued.source,
                            .source_hash = queued.source_hash}));
    RETURN_IF_ERROR(UpdateFindings());
    const std::string id = grouping_.Find(own)->id();
    const bool is_new = IsOrphan(*grouping_.Find(id));
    ASSIGN_OR_RETURN(const std::optional<Finding> old, findings.Get(id));
    if (filing.example && (is_new || (old && IsBetterExample(filing.example->finding, *old)))) {
      Rename(filing.example->finding, id);
      filing.example->finding.from_cpp = filing.from_cpp || (old && old->from_cpp);
      ASSIGN_OR_RETURN(const Files files, FilesOf(*filing.example));
      RETURN_IF_ERROR(findings.PutExample(filing.example->finding, files));
      listed_.insert(id);
      grouping_.SetListed(id, true);
    }
    if (filing.from_cpp) RETURN_IF_ERROR(findings.PutCppCase(id, FilesOfCppCase(*filing.from_cpp)));
    if (!filing.cpp_source.empty())
      RETURN_IF_ERROR(findings.PutCppCase(id, {{kCppFiles[1], filing.cpp_source}}));
    const int64_t audits = queued.audit_of.empty() ? 0 : 1;
    RETURN_IF_ERROR(UpdateFindings());
    if (is_new) {
      ASSIGN_OR_RETURN(fresh, findings.Get(id));
    }
    Totals more = {{"failures_reduced", 1}, {"failures_attributed", -audits}, {"audits", audits}};
    if (fresh && fresh->is_finding() && !queued.traits.empty()) {
      for (const std::string& trait : Split(queued.traits, ' ')) more[kFindingsOfTrait + trait] = 1;
    }
    RETURN_IF_ERROR(store_.progress().AddTotals(more));
    return store_.queue().Remove(queued.id);
  }));
  return fresh;
}

absl::StatusOr<Finding> BugTracker::RecordByForm(const FindingDetails& details) {
  const std::string& id = details.finding.id;
  RETURN_IF_ERROR(Write([&] {
    RETURN_IF_ERROR(Append({.id = id}));
    if (IsOrphan(*grouping_.Find(id))) {
      ASSIGN_OR_RETURN(const Files files, FilesOf(details));
      RETURN_IF_ERROR(store_.findings().PutExample(details.finding, files));
      listed_.insert(id);
      grouping_.SetListed(id, true);
    }
    return store_.progress().AddTotals({{"failures_reduced", 1}});
  }));
  // A campaign may have joined it to a known bug, which has no folder.
  return store_.findings().Find(id).value_or(details.finding);
}

}  // namespace warpsmith::triage
