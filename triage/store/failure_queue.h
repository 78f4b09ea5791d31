// The failures that wait for triage.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "absl/time/time.h"
#include "oracles/judge/verdict.h"
#include "triage/reduce/reducer.h"
#include "triage/store/progress_log.h"

namespace warpsmith::triage {

struct QueuedFailure {
  int64_t id = 0;
  oracles::VerdictClass verdict;
  ir::Case test;
  std::string toolchain = {};
  bool tried = false;         // Attribution has been.
  bool familiar = false;      // It has the pattern of a bug that cannot be attributed.
  std::string audit_of = {};  // It was attributed to this, and is reduced to check that.
  // Of a user's file, which is filed at once and is never in the queue: as in Evidence.
  std::string source = {};
  int64_t source_hash = 0;
  std::string traits = {};  // As in Failure.
};

// Which failures a job may take. One that attribution has not tried always.
struct QueueFilter {
  bool reductions = true;
  bool familiar = true;
  // Those that were put back as ones that only a GPU shows. Reducing one keeps the GPU from every
  // other job.
  bool gpu_faults = true;
};

class FailureQueue {
 public:
  FailureQueue(Storage& storage, ProgressLog& progress) : storage_(storage), progress_(progress) {}

  // The failure to work on next, which no other caller gets until it is put back. Untried ones come
  // first and familiar ones last. Each verdict gets time by the square root of its findings.
  absl::StatusOr<std::optional<QueuedFailure>> Take(const QueueFilter& filter);
  // As one that attribution has tried.
  absl::Status PutBack(const QueuedFailure& queued);
  // Says of a failure that is taken that it is one of QueueFilter's `gpu_faults`.
  void NoteGpuFault(int64_t id);
  // After an error. It is left for the next run: `at_once`, or after it has been given out a few
  // times more.
  void GiveUp(int64_t id, bool at_once = false);
  // Those that cannot be dropped as familiar.
  absl::StatusOr<int64_t> CountBacklog();

  // The rest are for use within a transaction.
  absl::Status Add(const Failure& failure);
  // As one that has been counted under that id, unless one of those waits already.
  absl::Status AddAudit(const Failure& failure, const std::string& id);
  absl::Status Remove(int64_t id);
  absl::Status Clear();
  // Adds the other's failures. `ids` leads from the ids of its findings to ours.
  absl::Status Adopt(FailureQueue& other, const std::map<std::string, std::string>& ids);

 private:
  struct Taken {
    oracles::VerdictClass verdict;
    absl::Time since;
  };

  // `columns` are its familiar, verdict, form, toolchain, audit_of and traits.
  absl::Status Insert(const Database::Parameters& columns, const std::string& text);
  void Release(int64_t id);
  absl::Duration TimeOn(oracles::VerdictClass verdict);

  Storage& storage_;  // Its lock guards the rest.
  ProgressLog& progress_;
  std::map<int64_t, Taken> taken_;
  std::set<int64_t> gpu_faults_;
  std::map<int64_t, int> errors_;  // By failure.
  std::map<oracles::VerdictClass, absl::Duration> time_on_verdict_;
};

}  // namespace warpsmith::triage
