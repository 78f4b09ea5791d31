// The bugs that a campaign knows of, one entry for each, kept in step with its store.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "triage/group/cause_index.h"
#include "triage/store/store.h"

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
  // The id that it has now, after any joins. Empty if it leads to no entry.
  std::string PresentId(const std::string& id);

 private:
  struct Entry {
    int64_t number = 0;  // The older, the lower.
    std::shared_ptr<const Cause> cause = {};
    int64_t hits = 0;
    std::optional<Finding> finding = {};  // None for a bug that was known before.
    std::vector<std::string> ids = {};    // Its own, and those of the entries that it has taken in.
    bool was_loaded = false;              // Its example is the one that the store was opened with.
  };

  // These need the mutex held, and give null if there is none.
  Entry& AddEntry(Cause cause);
  void SetCause(Entry& entry, Cause cause);
  Entry* EntryLike(const Cause& cause);
  Entry* EntryOf(const std::string& id);
  std::string FreeId(const Cause& cause);
  // A variant may show that two entries are one bug.
  absl::Status JoinEntriesLike(const std::string& id);

  Store& store_;
  mutable std::mutex mutex_;
  std::map<int64_t, Entry> entries_;        // By number.
  std::map<std::string, int64_t> numbers_;  // By id.
  CauseIndex index_;
  int64_t next_number_ = 0;
};

}  // namespace warpsmith
