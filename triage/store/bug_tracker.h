// Files evidence in a store, and keeps its groups and its findings up to date.
#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "triage/group/grouping.h"
#include "triage/store/store.h"

namespace warpsmith::triage {

// What came of reducing a failure.
struct Filing {
  ir::Case reduced;
  Cause cause;  // From this case alone.
  int64_t milliseconds = 0;
  std::optional<FindingDetails> example = {};  // If it may be the finding's first, or a better one.
  std::optional<ir::Case> from_cpp = {};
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

  // `known` are the bugs of earlier campaigns. One becomes evidence only when a failure is like it.
  absl::Status Load(const std::vector<Cause>& known);

  Causes All() const;
  Causes KnownOrFrequent() const;
  Wants WantsOf(const Cause& cause, const Failure& reduced) const;
  // Not while another thread writes.
  const Grouping& grouping() const { return grouping_; }

  // With `audits`, the failure stays queued to be reduced all the same.
  absl::Status RecordAttributed(QueuedFailure queued, const std::string& id, bool audits);
  // If no group is like its own cause, it goes to the one that is like `likeness`. Its example is
  // kept only if that is the best so far. Gives the finding if it is new.
  absl::StatusOr<std::optional<Finding>> RecordReduced(const QueuedFailure& queued,
                                                       const Cause& likeness, Filing filing);
  // For findings that have no cause, and are told apart by their ids alone. Gives the finding.
  absl::StatusOr<Finding> RecordByForm(const FindingDetails& details);
  absl::Status Record(Evidence record);

 private:
  absl::Status Write(const std::function<absl::Status()>& work);
  // The rest need the mutex held.
  absl::Status Append(Evidence record);
  absl::Status Introduce(const BugGroup& known);
  std::vector<const BugGroup*> Groups() const;

  Store& store_;
  mutable std::mutex mutex_;
  Grouping grouping_;
  bool is_loaded_ = false;  // Also false if a failed write may have left it ahead of the store.
  Grouping known_;          // Of those given to Load, the ones that were like no group.
  // Groups with no finding, as when that was lost. They are news when they are reduced again.
  std::set<std::string> orphans_;
  std::map<std::string, std::string>
      redirected_;  // The former ids that the store has been told of.
};

}  // namespace warpsmith::triage
