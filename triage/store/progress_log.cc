#include "triage/store/progress_log.h"

#include "absl/time/clock.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {

int64_t CampaignProgress::total(const std::string& name) const {
  const auto found = totals.find(name);
  return found == totals.end() ? 0 : found->second;
}

ProgressLog::~ProgressLog() {
  if (last_backup_) BackUp().IgnoreError();
}

absl::StatusOr<CampaignProgress> ProgressLog::Read() {
  ASSIGN_OR_RETURN(const auto settings, storage_.Query("SELECT name, value FROM settings"));
  ASSIGN_OR_RETURN(const auto totals, storage_.Query("SELECT name, value FROM totals"));
  ASSIGN_OR_RETURN(const auto signals,
                   storage_.Query("SELECT id >> 30 & 3, count(*) FROM signals GROUP BY 1"));
  CampaignProgress progress;
  for (const Database::Row& row : settings) progress.settings[row[0].text] = row[1].text;
  for (const Database::Row& row : totals) progress.totals[row[0].text] = row[1].number;
  for (const Database::Row& row : signals) progress.signals[row[0].number] = row[1].number;
  return progress;
}

absl::StatusOr<std::vector<Moment>> ProgressLog::ReadTimeline() {
  std::vector<Moment> moments;
  RETURN_IF_ERROR(storage_.ForEach("SELECT * FROM timeline ORDER BY 1", [&](const auto& row) {
    moments.push_back({row[0].number, row[1].number, row[2].number, row[3].number});
    return absl::OkStatus();
  }));
  return moments;
}

absl::StatusOr<int64_t> ProgressLog::CasesDone(int64_t batch) {
  return storage_.Number("SELECT cases_done FROM batches WHERE number = ?", {batch});
}

absl::StatusOr<int64_t> ProgressLog::FirstUnfinishedBatch(int64_t batch_size) {
  return storage_.Number(
      "SELECT min(next) FROM (SELECT 0 AS next UNION ALL SELECT number + 1 FROM batches)"
      " WHERE NOT EXISTS (SELECT 1 FROM batches WHERE number = next AND cases_done = ?)",
      {batch_size});
}

absl::Status ProgressLog::SaveSettings(const Settings& settings) {
  return storage_.Transaction([&] {
    for (const auto& [name, value] : settings)
      RETURN_IF_ERROR(storage_.Execute("REPLACE INTO settings VALUES (?, ?)", {name, value}));
    return BackUp();
  });
}

absl::Status ProgressLog::AddTotals(const Totals& more) {
  return storage_.Transaction([&] {
    for (const auto& [name, value] : more) {
      RETURN_IF_ERROR(storage_.Execute(
          "INSERT INTO totals VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = value + ?2",
          {name, value}));
    }
    return absl::OkStatus();
  });
}

absl::Status ProgressLog::AddMoment() {
  ASSIGN_OR_RETURN(const CampaignProgress now, Read());
  return AddMoment({now.total("milliseconds"), now.total("cases"), now.total("failing_cases"),
                    now.total("milliseconds_reducing")});
}

absl::Status ProgressLog::AddMoment(const Moment& moment) {
  const auto& [milliseconds, cases, failing, in_triage] = moment;
  return storage_.Execute("REPLACE INTO timeline VALUES (?, ?, ?, ?)",
                          {milliseconds, cases, failing, in_triage});
}

absl::Status ProgressLog::AddBatch(int64_t batch, int64_t cases_done,
                                   const runtime::Signals& signals) {
  // This backup grows with the campaign, so it is the only one that may be behind.
  constexpr absl::Duration kTimeBetweenBackups = absl::Minutes(1);
  for (const runtime::Signal signal : signals)
    RETURN_IF_ERROR(storage_.Execute("INSERT OR IGNORE INTO signals VALUES (?)", {signal}));
  RETURN_IF_ERROR(storage_.Execute("REPLACE INTO batches VALUES (?, ?)", {batch, cases_done}));
  const bool is_due =
      absl::Now() > last_backup_.value_or(absl::InfinitePast()) + kTimeBetweenBackups;
  return is_due ? BackUp() : absl::OkStatus();
}

absl::Status ProgressLog::Clear() {
  for (const char* table : {"settings", "totals", "batches", "signals", "timeline"})
    RETURN_IF_ERROR(storage_.Execute(Cat("DELETE FROM ", table)));
  return absl::OkStatus();
}

absl::StatusOr<int64_t> ProgressLog::Adopt(ProgressLog& other) {
  // They are taken to have run side by side, so the time is that of the longest.
  RETURN_IF_ERROR(other.storage_.ForEach("SELECT name, value FROM totals", [&](const auto& row) {
    return storage_.Execute(
        "INSERT INTO totals VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = iif(name = "
        "'milliseconds', max(value, ?2), value + ?2)",
        {row[0].text, row[1].number});
  }));
  RETURN_IF_ERROR(other.storage_.ForEach("SELECT id FROM signals", [&](const auto& row) {
    return storage_.Execute("INSERT OR IGNORE INTO signals VALUES (?)", {row[0].number});
  }));
  int64_t shared = 0;
  RETURN_IF_ERROR(other.storage_.ForEach("SELECT * FROM batches", [&](const auto& row) {
    ASSIGN_OR_RETURN(const int64_t done, CasesDone(row[0].number));
    shared += done > 0 ? 1 : 0;
    return storage_.Execute("REPLACE INTO batches VALUES (?, ?)",
                            {row[0].number, std::max(done, row[1].number)});
  }));
  return shared;
}

absl::Status ProgressLog::BackUp() {
  last_backup_ = absl::Now();
  return storage_.Save(Backup::OfCampaign(storage_.folder()));
}

}  // namespace warpsmith::triage
