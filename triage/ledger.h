// The bugs that a campaign knows of, one entry for each, kept in step with its store.
#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "triage/store.h"

namespace warpsmith {

// Safe to call from many threads.
class Ledger {
 public:
  // What a reduced failure could add.
  struct Wants {
    bool entry = true;
    bool example = true;
    bool cpp_case = true;
  };

  explicit Ledger(Store& store) : store_(store) {}

  // `known` are the bugs of earlier campaigns.
  absl::Status Load(const std::vector<Cause>& known);

  Causes All() const;
  Causes KnownOrFrequent() const;
  Wants WantsOf(const Cause& cause, const Failure& reduced);

  // With `audits`, the failure stays queued to be reduced all the same.
  absl::Status RecordAttributed(QueuedFailure queued, const std::string& id, bool audits);
  // Files it under the entry that is like `likeness`, and keeps its example only if that is the
  // best so far. Gives the finding if it is new.
  absl::StatusOr<std::optional<Finding>> RecordReduced(QueuedFailure queued, const Cause& likeness,
                                                       Filing filing);
  // Files another campaign's entry, and gives the id that leads to it here.
  absl::StatusOr<std::string> Adopt(const Cause& cause, Adoption adoption);
  // The id that it has now, after any joins.
  std::string PresentId(const std::string& id);

 private:
  struct Entry {
    std::shared_ptr<const Cause> cause;
    int64_t hits = 0;
    std::optional<Finding> finding = {};    // None for a bug that was known before.
    std::set<std::string> former_ids = {};  // Of the entries that it has taken in.
  };

  // These need the mutex held, and give null if there is none.
  Entry* EntryLike(const Cause& cause);
  Entry* EntryOf(const std::string& id);
  std::string FreeId(const Cause& cause);
  // A variant may show that two entries are one bug.
  absl::Status JoinEntriesLike(const std::string& id);

  Store& store_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace warpsmith
