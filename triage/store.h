// A campaign's folder: what has been run, the failures that wait to be reduced, and the findings.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "triage/database.h"
#include "triage/finding.h"

namespace warpsmith {

inline constexpr int kCampaignVersion = 2;

using Settings = std::map<std::string, std::string>;
using Totals = std::map<std::string, int64_t>;

struct CampaignState {
  Settings settings;
  Totals totals;
  std::vector<Finding> findings;  // Disputes and flaky results too.
  int64_t waiting = 0;            // Failures not yet reduced.
  int64_t unfamiliar_bugs = 0;    // Those of them that are not disputed, and like no finding.
};

struct QueuedFailure {
  int64_t id = 0;
  std::string verdict;
  Case test;
  std::string toolchain = {};  // Empty in a campaign that began with only one.
};

// Safe to call from many threads. Each call that writes is one transaction.
class Store {
 public:
  // A store that is opened to be written is made if need be, and locked against other writers.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const Path& folder, bool writable);

  absl::StatusOr<CampaignState> Read();
  absl::Status SaveSettings(const Settings& settings);
  absl::Status AddTotals(const Totals& more);

  // How many of the batch's cases are done.
  absl::StatusOr<int64_t> CasesDone(int64_t batch);
  absl::StatusOr<int64_t> FirstUnfinishedBatch(int64_t batch_size);
  absl::Status RecordBatch(int64_t batch, int64_t cases_done, const Totals& more,
                           const std::vector<Failure>& failures);

  // The failure to reduce next, which no other caller then gets. A failure is familiar if it has
  // the verdict and all the ops of some finding; those come last, and only if `even_familiar`.
  absl::StatusOr<std::optional<QueuedFailure>> TakeFailure(bool even_familiar);
  // Files the reduced failure under the finding of its form, and says whether that is new.
  absl::StatusOr<bool> RecordReduced(const QueuedFailure& original, const Failure& reduced,
                                     const Environment& environment);

 private:
  Store(Path folder, FileDescriptor lock, Database database)
      : folder_(std::move(folder)), lock_(std::move(lock)), database_(std::move(database)) {}

  absl::Status Prepare(bool writable);
  absl::Status AddTotalsLocked(const Totals& more);
  absl::Status Enqueue(const Failure& failure);
  absl::Status Dequeue(int64_t id);
  absl::Status AddFinding(const Finding& finding);

  Path folder_;
  FileDescriptor lock_;
  std::mutex mutex_;
  Database database_;
  std::set<int64_t> taken_;
  int64_t version_ = 0;
};

}  // namespace warpsmith
