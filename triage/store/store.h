// A campaign's folder: what has been run, the failures that wait for triage, and the findings.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "runtime/cubin/signals.h"
#include "triage/store/database.h"
#include "triage/store/dossier.h"

namespace warpsmith {

using Settings = std::map<std::string, std::string>;
using Totals = std::map<std::string, int64_t>;

// Of a bug that an earlier campaign or a corpus has.
struct KnownHits {
  std::string id;
  std::string title;
  std::string origin;
  int64_t hits = 0;
};

struct CampaignState {
  Settings settings;
  Totals totals;
  std::vector<Finding> findings;  // Ranked. Disputes and flaky results too.
  std::vector<KnownHits> known = {};
  int64_t waiting = 0;          // Failures that are neither attributed nor reduced.
  int64_t unfamiliar_bugs = 0;  // Those of them that are not disputed, and like no finding.
  int64_t median_reduction_milliseconds = 0;
  std::array<int64_t, kSignalNames.size()> signals = {};  // Distinct ones, by kind.

  int64_t total(const std::string& name) const;
};

// Says that failures wait, so that nobody takes the findings so far for all there are.
std::string WaitingNotice(const CampaignState& state);

struct Moment {
  int64_t milliseconds = 0;
  int64_t cases = 0;
  int64_t failing = 0;
  int64_t milliseconds_in_triage = 0;
};

struct QueuedFailure {
  int64_t id = 0;
  std::string verdict;
  Case test;
  std::string toolchain = {};  // Empty in a campaign that began with only one.
  bool tried = false;          // Attribution has been.
  bool familiar = false;       // It has the pattern of a bug that cannot be attributed.
  std::string audit_of = {};   // It was attributed to this, and is reduced to check that.
};

// Which failures a job may take. One that attribution has not tried always.
struct QueueFilter {
  bool reductions = true;
  bool familiar = true;
  bool gpu_faults = true;  // Reducing one keeps the GPU from every other job.
};

// What came of reducing a failure.
struct Filing {
  Cause cause;  // As it now stands.
  Case reduced;
  Cause evidence;  // From this case alone.
  int64_t milliseconds = 0;
  std::optional<Dossier> example = {};  // If it is the finding's first, or a better one.
  std::optional<Case> from_cpp = {};
};

// An entry of another store.
struct Adoption {
  int64_t hits = 0;
  std::optional<Finding> finding = {};
  Path campaign = {};
  bool is_better = true;  // Its example is to take the place of ours.
};

// Safe to call from many threads. Each call that writes is one transaction. A database that is lost
// or damaged is rebuilt from the rest of the folder: by a reader in memory, by a writer on disk.
class Store {
 public:
  enum Access : uint8_t {
    kRead,
    kSnapshot,  // For reading it as it is now, however a campaign goes on.
    kAnnotate,  // Beside a campaign that may be running.
    kRun,       // It is made if need be, and locked against other campaigns.
    kRunShard,  // Likewise, and other machines may open it whatever the file system.
  };

  static absl::StatusOr<std::unique_ptr<Store>> Open(const Path& folder, Access access);

  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  const Path& folder() const { return folder_; }
  bool was_rebuilt() const { return was_rebuilt_; }

  // store.cc
  absl::StatusOr<CampaignState> Read();
  absl::StatusOr<std::vector<Moment>> ReadTimeline();
  absl::Status SaveSettings(const Settings& settings);
  absl::Status AddTotals(const Totals& more);
  absl::Status AddMoment();
  // How many of the batch's cases are done.
  absl::StatusOr<int64_t> CasesDone(int64_t batch);
  absl::StatusOr<int64_t> FirstUnfinishedBatch(int64_t batch_size);
  absl::Status RecordBatch(int64_t batch, int64_t cases_done, const Totals& more,
                           const std::vector<Failure>& failures, const Signals& signals = {});

  // store_queue.cc
  // The failure to work on next, which no other caller gets until it is put back. Untried ones come
  // first and familiar ones last. Each verdict gets time in proportion to its findings.
  absl::StatusOr<std::optional<QueuedFailure>> TakeFailure(const QueueFilter& filter);
  absl::Status PutBack(const QueuedFailure& queued);
  // After an error. It is given out a few times more, and then left for the next run.
  void GiveUp(int64_t id);
  // Those that cannot be dropped as familiar.
  absl::StatusOr<int64_t> CountBacklog();
  // It stays queued if it has an `audit_of`.
  absl::Status RecordAttributed(const QueuedFailure& queued, const Cause& cause);
  absl::Status RecordReduced(const QueuedFailure& queued, const Filing& filing);

  // store_findings.cc
  absl::StatusOr<std::vector<Finding>> ReadFindings();
  // By its id, or a start of it that no other has.
  absl::StatusOr<Finding> Find(const std::string& id);
  // Within the campaign's. Empty if there is no finding with that very id.
  absl::StatusOr<std::string> FolderOf(const std::string& id);
  // The ids of entries that were joined to others, each with the id that it leads to.
  absl::StatusOr<std::map<std::string, std::string>> ReadFormerIds();
  // Each with its hits.
  absl::StatusOr<std::vector<std::pair<Cause, int64_t>>> ReadCauses();
  // The first few failures that reduced to it, as .ws text.
  absl::StatusOr<std::vector<std::string>> ReadVariants(const std::string& id);
  absl::Status SaveCause(const Cause& cause, int64_t hits);
  // Makes the finding `id` a part of `both`, to which its id then leads. Gives false, and does
  // nothing, if there is no such finding or a person has marked it or touched its folder.
  absl::StatusOr<bool> Join(const std::string& id, const Cause& both);
  // For findings that have no cause, and are told apart by their ids alone.
  absl::Status RecordByForm(const Dossier& dossier);
  absl::Status Mark(const std::string& id, const std::string& state, const std::string& link);
  absl::Status SaveVersions(const Finding& finding, const std::vector<VersionResult>& versions);

  // store_merge.cc
  // Forgets what earlier parts brought but for the findings, and has `fill` take in the new ones,
  // all in one transaction. A finding that none of them has keeps its hits and its variants.
  absl::Status Refill(const Settings& settings, const std::function<absl::Status()>& fill);
  // Takes in another store's entry under the id of `cause`, which is as it now stands.
  absl::Status Adopt(const Cause& cause, const Adoption& adoption);
  // Takes in all else: totals, batches, signals, the queue and the reductions. `ids` leads from its
  // ids to ours. Gives the number of batches that both had.
  absl::StatusOr<int64_t> AdoptRecords(Store& other, const std::map<std::string, std::string>& ids);
  absl::Status SaveTimeline(const std::vector<Moment>& timeline);

 private:
  Store(Path folder, FileDescriptor lock, Database database)
      : folder_(std::move(folder)), lock_(std::move(lock)), database_(std::move(database)) {}

  // One within another is a part of that.
  absl::Status Transaction(const std::function<absl::Status()>& work);
  // These are for use within one.
  absl::Status Add(const Totals& more);
  absl::Status Enqueue(const Failure& failure);
  // For the row that was just put in the queue.
  absl::Status AddQueuedCase(const std::string& text);
  absl::Status Dequeue(int64_t id);
  void Release(int64_t id);
  absl::Duration TimeOn(const std::string& verdict) const;
  absl::Status AddHits(const std::string& id, int64_t hits);
  absl::Status PutCause(const Cause& cause);
  absl::Status PutExample(Finding finding, const Files& files);
  absl::Status PutCppCase(const std::string& id, const Files& files);
  absl::Status PutFindingRow(const Finding& finding);
  absl::Status CountWrongAudits();

  // store_rebuild.cc
  absl::Status BackUpCampaign();
  absl::Status BackUpChangedFindings();
  absl::Status BackUpAll();
  // Take in the folders of findings that the database lacks.
  absl::Status RecoverFinding(const std::string& folder);
  absl::Status RecoverFindings();
  // `marks` are the id, state and link of any that a damaged database still gave.
  absl::Status Rebuild(const std::vector<Database::Row>& marks);

  Path folder_;
  FileDescriptor lock_;
  std::recursive_mutex mutex_;
  Database database_;
  bool was_rebuilt_ = false;
  std::optional<absl::Time> last_backup_;  // Of the campaign as a whole.
  // Of the transaction that is under way: the findings whose backups are due before it commits,
  // and the folders that are of no finding once it has.
  bool in_transaction_ = false;
  std::set<std::string> changed_;
  std::vector<Path> retired_;
  struct Taken {
    std::string verdict;
    absl::Time since;
  };
  std::map<int64_t, Taken> taken_;
  std::map<int64_t, int> errors_;  // By failure.
  std::map<std::string, absl::Duration> time_on_verdict_;
};

}  // namespace warpsmith
