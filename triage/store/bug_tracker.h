// Files evidence in a store, and keeps its groups and its findings up to date.
#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "triage/group/grouping.h"
#include "triage/store/store.h"

namespace warpsmith::triage {

// With one of a failure's traits after it, the total of the findings that such failures began.
inline constexpr const char* kFindingsOfTrait = "trait_findings_";

// What came of reducing a failure.
struct Filing {
  std::string id;            // The IdOf this case.
  Cause cause;               // From this case alone.
  std::string reduced = {};  // As .ws text, if it is a .ws case.
  int64_t milliseconds = 0;
  std::optional<FindingDetails> example = {};  // If it may be the finding's first, or a better one.
  std::optional<ir::Case> from_cpp = {};
  std::string cpp_source = {};  // A user's own, if it has no inline PTX.
};

// Safe to call from many threads. Each call that writes is one transaction.
class BugTracker {
 public:
  // What a reduced failure could add.
  struct Wants {
    bool entry = true;
    bool example = true;
    bool cpp_case = true;
  };

  explicit BugTracker(Store& store) : store_(store) {}

  // Groups the store's evidence afresh. The bugs of `known` get no finding, and one becomes
  // evidence only when a failure is like it. A finding that is like one of `named` says so.
  absl::Status Load(std::vector<Cause> known, std::vector<Cause> named = {});
  // Queues a case of each group that has no finding, as when that was lost.
  absl::Status RequeueOrphans();

  Causes All() const;
  Causes KnownOrFrequent() const;
  // `example` is a summary of the failure.
  Wants WantsOf(const Cause& cause, const Finding& example) const;
  // Not while another thread writes.
  const Grouping& grouping() const { return grouping_; }

  // With `audits`, the failure stays queued to be reduced all the same.
  absl::Status RecordAttributed(QueuedFailure queued, const std::string& id, bool audits);
  // Its example is kept only if that is the best so far. Gives the finding if it is new.
  absl::StatusOr<std::optional<Finding>> RecordReduced(const QueuedFailure& queued, Filing filing);
  // For findings that have no cause, and are told apart by their ids alone. Gives the finding.
  absl::StatusOr<Finding> RecordByForm(const FindingDetails& details);
  absl::Status Record(Evidence record);

 private:
  absl::Status Write(const std::function<absl::Status()>& work);
  // The rest need the mutex held.
  absl::Status ReadStore();
  absl::Status Append(const Evidence& record);
  // Makes the findings and their former ids agree with the groups.
  absl::Status UpdateFindings();
  absl::Status UpdateFinding(const BugGroup& group);
  bool IsOrphan(const BugGroup& group) const;

  Store& store_;
  mutable std::mutex mutex_;
  std::vector<Cause> known_;
  std::vector<Cause> named_;
  bool is_loaded_ = false;  // Also false if a failed write may have left it ahead of the store.
  Grouping grouping_;
  std::map<std::string, Evidence> unhit_;  // By id, the known bugs that the store has no record of.
  std::set<std::string> listed_;           // The ids that have a finding.
  std::map<std::string, std::string> redirected_;  // The store's former ids.
};

}  // namespace warpsmith::triage
