#include "triage/store/store.h"

#include <fcntl.h>
#include <sys/file.h>

#include "absl/time/clock.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/campaign_folder.h"
#include "triage/store/finding_folder.h"
#include "triage/store/schema.h"

namespace warpsmith {
namespace {

// The backup of the whole grows with the campaign. Those of findings and failures are never behind.
constexpr absl::Duration kTimeBetweenBackups = absl::Minutes(1);

absl::StatusOr<FileDescriptor> LockFolder(const Path& folder) {
  RETURN_IF_ERROR(MakeFolders(folder));
  FileDescriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.get() < 0) return SystemError("write " + (folder / "lock").string());
  if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  return errno == EWOULDBLOCK ? BadInput("another campaign is running in ", folder.string())
                              : SystemError("lock " + folder.string());
}

// A reader leaves an old or a damaged folder as it is.
absl::StatusOr<Database> DatabaseToRead(const Path& folder, FoundDatabase found, bool snapshot) {
  if (!found.database || found.health != FoundDatabase::kSound)
    return Database::InMemory(folder / kDatabaseName);
  if (snapshot || found.version != kCampaignVersion)
    RETURN_IF_ERROR(found.database->MoveToMemory());
  return *std::move(found.database);
}

absl::StatusOr<Database> DatabaseToWrite(const Path& folder, FoundDatabase found) {
  found.database.reset();
  if (found.health == FoundDatabase::kDamaged) RETURN_IF_ERROR(SetDatabaseAside(folder));
  return Database::Open(folder / kDatabaseName, true);
}

}  // namespace

int64_t CampaignState::total(const std::string& name) const {
  const auto found = totals.find(name);
  return found == totals.end() ? 0 : found->second;
}

std::string WaitingNotice(const CampaignState& state) {
  return Cat(state.waiting, state.waiting == 1 ? " failure waits" : " failures wait",
             " in the queue, and may be bugs that are not listed yet; `warpsmith fuzz` on this "
             "folder triages them");
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const Path& folder, Access access) {
  if (access < kRun && !IsCampaignFolder(folder))
    return BadInput(folder.string(), " is not a campaign's folder: it has no ", kDatabaseName,
                    " and no findings");
  const bool writes = access >= kAnnotate;
  if (writes) RETURN_IF_ERROR(CheckLayout(folder));
  ASSIGN_OR_RETURN(FoundDatabase found, FindDatabase(folder, access == kRead));
  const bool is_lost = found.health != FoundDatabase::kSound && CanBeRebuilt(folder);
  const bool is_current = !is_lost && found.version == kCampaignVersion;
  std::vector<Database::Row> marks;
  if (found.health == FoundDatabase::kDamaged && found.database)
    marks = found.database->Query("SELECT id, state, link FROM findings").value_or(marks);
  FileDescriptor lock;
  if (access >= kRun || (writes && is_lost)) {
    ASSIGN_OR_RETURN(lock, LockFolder(folder));
  }
  ASSIGN_OR_RETURN(Database database,
                   writes ? DatabaseToWrite(folder, std::move(found))
                          : DatabaseToRead(folder, std::move(found), access == kSnapshot));
  if (access >= kRun)
    RETURN_IF_ERROR(database.ChooseJournal(access == kRun && IsOnLocalDisk(folder)));
  ASSIGN_OR_RETURN(const auto version, database.Query("PRAGMA user_version"));
  if (version[0][0].number != kCampaignVersion) RETURN_IF_ERROR(Migrate(database));
  std::unique_ptr<Store> store(new Store(folder, std::move(lock), std::move(database)));
  if (is_lost) RETURN_IF_ERROR(store->Rebuild(marks));
  // A run may have died between writing a folder and recording it.
  if (access >= kRun) RETURN_IF_ERROR(store->Transaction([&] { return store->RecoverFindings(); }));
  if (access >= kRun || (writes && !is_current)) RETURN_IF_ERROR(store->BackUpAll());
  return store;
}

Store::~Store() {
  if (last_backup_) BackUpCampaign().IgnoreError();
}

absl::Status Store::Transaction(const std::function<absl::Status()>& work) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(in_transaction_, true)) return work();
  const absl::Status status = database_.Transaction([&] {
    RETURN_IF_ERROR(work());
    return BackUpChangedFindings();
  });
  in_transaction_ = false;
  for (const Path& folder : std::exchange(retired_, {})) {
    if (status.ok()) RemoveIfUntouched(folder);
  }
  return status;
}

absl::StatusOr<CampaignState> Store::Read() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto settings, database_.Query("SELECT name, value FROM settings"));
  ASSIGN_OR_RETURN(const auto totals, database_.Query("SELECT name, value FROM totals"));
  ASSIGN_OR_RETURN(const auto waiting,
                   database_.Query("SELECT count(*), sum(NOT familiar AND verdict != 'disputed') "
                                   "FROM queue WHERE audit_of = ''"));
  ASSIGN_OR_RETURN(const auto median,
                   database_.Query("SELECT milliseconds FROM reductions ORDER BY milliseconds "
                                   "LIMIT 1 OFFSET (SELECT count(*) / 2 FROM reductions)"));
  ASSIGN_OR_RETURN(const auto known,
                   database_.Query("SELECT id, title, origin, hits FROM causes "
                                   "WHERE origin != '' AND hits > 0 ORDER BY hits DESC, id"));
  CampaignState state{.waiting = waiting[0][0].number,
                      .unfamiliar_bugs = waiting[0][1].number,
                      .median_reduction_milliseconds = median.empty() ? 0 : median[0][0].number};
  for (const Database::Row& row : settings) state.settings[row[0].text] = row[1].text;
  for (const Database::Row& row : totals) state.totals[row[0].text] = row[1].number;
  for (const Database::Row& row : known)
    state.known.push_back({row[0].text, row[1].text, row[2].text, row[3].number});
  ASSIGN_OR_RETURN(const auto signals,
                   database_.Query("SELECT id >> 30 & 3, count(*) FROM signals GROUP BY 1"));
  for (const Database::Row& row : signals) state.signals[row[0].number] = row[1].number;
  ASSIGN_OR_RETURN(state.findings, ReadFindings());
  return state;
}

absl::StatusOr<std::vector<Moment>> Store::ReadTimeline() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto rows, database_.Query("SELECT * FROM timeline ORDER BY 1"));
  std::vector<Moment> moments;
  moments.reserve(rows.size());
  for (const Database::Row& row : rows)
    moments.push_back({row[0].number, row[1].number, row[2].number, row[3].number});
  return moments;
}

absl::Status Store::SaveSettings(const Settings& settings) {
  return Transaction([&] {
    for (const auto& [name, value] : settings)
      RETURN_IF_ERROR(database_.Execute("REPLACE INTO settings VALUES (?, ?)", {name, value}));
    return BackUpCampaign();
  });
}

absl::Status Store::Add(const Totals& more) {
  for (const auto& [name, value] : more) {
    RETURN_IF_ERROR(database_.Execute(
        "INSERT INTO totals VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = value + ?2",
        {name, value}));
  }
  return absl::OkStatus();
}

absl::Status Store::AddTotals(const Totals& more) {
  return Transaction([&] { return Add(more); });
}

absl::Status Store::AddMoment() {
  const auto total = [](const char* name) {
    return Cat("coalesce((SELECT value FROM totals WHERE name = '", name, "'), 0)");
  };
  return Transaction([&] {
    return database_.Execute(Cat("REPLACE INTO timeline SELECT ", total("milliseconds"), ", ",
                                 total("cases"), ", ", total("failing_cases"), ", ",
                                 total("milliseconds_reducing")));
  });
}

absl::StatusOr<int64_t> Store::CasesDone(int64_t batch) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto rows,
                   database_.Query("SELECT cases_done FROM batches WHERE number = ?", {batch}));
  return rows.empty() ? 0 : rows[0][0].number;
}

absl::StatusOr<int64_t> Store::FirstUnfinishedBatch(int64_t batch_size) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query(
          "SELECT min(next) FROM (SELECT 0 AS next UNION ALL SELECT number + 1 FROM batches)"
          " WHERE NOT EXISTS (SELECT 1 FROM batches WHERE number = next AND cases_done = ?)",
          {batch_size}));
  return rows[0][0].number;
}

absl::Status Store::RecordBatch(int64_t batch, int64_t cases_done, const Totals& more,
                                const std::vector<Failure>& failures, const Signals& signals) {
  return Transaction([&] {
    for (const Signal signal : signals)
      RETURN_IF_ERROR(database_.Execute("INSERT OR IGNORE INTO signals VALUES (?)", {signal}));
    for (const Failure& failure : failures) RETURN_IF_ERROR(Enqueue(failure));
    RETURN_IF_ERROR(Add(more));
    RETURN_IF_ERROR(database_.Execute("REPLACE INTO batches VALUES (?, ?)", {batch, cases_done}));
    const bool is_due =
        absl::Now() > last_backup_.value_or(absl::InfinitePast()) + kTimeBetweenBackups;
    return is_due ? BackUpCampaign() : absl::OkStatus();
  });
}

}  // namespace warpsmith
