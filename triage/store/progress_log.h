// What a campaign has run: its settings, totals, batches and signals, and how they grew.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "absl/time/time.h"
#include "runtime/cubin/signals.h"
#include "triage/store/database/storage.h"

namespace warpsmith::triage {

using Settings = std::map<std::string, std::string>;
using Totals = std::map<std::string, int64_t>;

struct CampaignProgress {
  Settings settings;
  Totals totals;
  std::array<int64_t, runtime::kSignalNames.size()> signals = {};  // Distinct ones, by kind.

  int64_t total(const std::string& name) const;
};

struct Moment {
  int64_t milliseconds = 0;
  int64_t cases = 0;
  int64_t failing = 0;
  int64_t milliseconds_in_triage = 0;
};

class ProgressLog {
 public:
  explicit ProgressLog(Storage& storage) : storage_(storage) {}
  ProgressLog(const ProgressLog&) = delete;
  ProgressLog& operator=(const ProgressLog&) = delete;
  ~ProgressLog();

  absl::StatusOr<CampaignProgress> Read();
  absl::StatusOr<std::vector<Moment>> ReadTimeline();
  // How many of the batch's cases are done.
  absl::StatusOr<int64_t> CasesDone(int64_t batch);
  absl::StatusOr<int64_t> FirstUnfinishedBatch(int64_t batch_size);

  absl::Status SaveSettings(const Settings& settings);
  absl::Status AddTotals(const Totals& more);
  // With the totals as they are now.
  absl::Status AddMoment();
  absl::Status AddMoment(const Moment& moment);

  // The rest are for use within a transaction.
  absl::Status AddBatch(int64_t batch, int64_t cases_done, const runtime::Signals& signals);
  absl::Status Clear();
  // Adds the other's totals, batches and signals. Gives the number of batches that both had.
  absl::StatusOr<int64_t> Adopt(ProgressLog& other);
  absl::Status BackUp();

 private:
  Storage& storage_;
  std::optional<absl::Time> last_backup_;
};

}  // namespace warpsmith::triage
