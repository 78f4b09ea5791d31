// A campaign's folder: what has been run, the failures that wait, the evidence and the findings.
#pragma once

#include <memory>

#include "triage/store/evidence_log.h"
#include "triage/store/failure_queue.h"
#include "triage/store/finding_table.h"
#include "triage/store/progress_log.h"

namespace warpsmith::triage {

// Of a bug that an earlier campaign or a corpus has.
struct KnownHits {
  std::string id;
  std::string title;
  std::string origin;
  int64_t hits = 0;
};

struct CampaignState : CampaignProgress {
  // In cases. Triage may dispute one that first looked like a bug.
  int64_t disputed() const;

  std::vector<Finding> findings = {};  // Ranked. Disputes and flaky results too.
  std::vector<KnownHits> known = {};
  int64_t waiting = 0;          // Failures that are neither attributed nor reduced.
  int64_t unfamiliar_bugs = 0;  // Those of them that are not disputed, and like no finding.
  int64_t median_reduction_milliseconds = 0;
};

// Says that failures wait, so that nobody takes the findings so far for all there are.
std::string WaitingNotice(const CampaignState& state);

// It and its parts are safe to call from many threads. A database that is lost or damaged is
// rebuilt from the rest of the folder: by a reader in memory, by a writer on disk.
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

  const Path& folder() const { return storage_.folder(); }
  bool was_rebuilt() const { return was_rebuilt_; }
  ProgressLog& progress() { return progress_; }
  FailureQueue& queue() { return queue_; }
  EvidenceLog& evidence() { return evidence_; }
  FindingTable& findings() { return findings_; }

  // All that `work` does to the parts is kept, or none of it.
  absl::Status Transaction(const std::function<absl::Status()>& work) {
    return storage_.Transaction(work);
  }
  absl::StatusOr<CampaignState> Read();
  absl::Status RecordBatch(int64_t batch, int64_t cases_done, const Totals& more,
                           const std::vector<Failure>& failures,
                           const runtime::Signals& signals = {});

 private:
  Store(const Path& folder, FileDescriptor lock, Database database, bool writes)
      : lock_(std::move(lock)), storage_(folder, std::move(database), writes) {}

  // `marks` are the id, state and link of any that a damaged database still gave.
  absl::Status Rebuild(const std::vector<Database::Row>& marks);
  absl::Status RecoverFindings();
  absl::Status BackUpAll();

  FileDescriptor lock_;
  Storage storage_;
  ProgressLog progress_{storage_};
  FailureQueue queue_{storage_, progress_};
  EvidenceLog evidence_{storage_};
  FindingTable findings_{storage_};
  bool was_rebuilt_ = false;
};

}  // namespace warpsmith::triage
