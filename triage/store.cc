#include "triage/store.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/ws_format.h"

namespace warpsmith {
namespace {

// Past this, a familiar failure is only counted. Each takes about 60 KB.
constexpr int64_t kMostWaiting = 2000;

constexpr std::array kSchema = {
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE totals (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
    "CREATE TABLE batches (number INTEGER PRIMARY KEY, cases_done INTEGER NOT NULL)",
    "CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, familiar INTEGER NOT NULL, verdict "
    "TEXT NOT NULL, form TEXT NOT NULL)",
    "CREATE TABLE queued_cases (id INTEGER PRIMARY KEY, ws TEXT NOT NULL)",
    "CREATE TABLE findings (id TEXT PRIMARY KEY, verdict TEXT NOT NULL, title TEXT NOT NULL, form "
    "TEXT NOT NULL,"
    " build TEXT NOT NULL, folder TEXT NOT NULL, operations INTEGER NOT NULL, is_finding INTEGER "
    "NOT NULL, hits INTEGER NOT NULL)"};

// From version 1, which is the schema above.
constexpr std::array kToVersion2 = {
    "ALTER TABLE queue ADD COLUMN toolchain TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE findings ADD COLUMN toolchain TEXT NOT NULL DEFAULT ''"};

// Whether `form` has every word of `part`, at least as often.
bool Includes(const std::string& form, const std::string& part) {
  return std::ranges::includes(Split(form, ' '), Split(part, ' '));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const Path& folder, bool writable) {
  const Path file = folder / "campaign.db";
  FileDescriptor lock;
  std::error_code ignored;
  if (writable) {
    RETURN_IF_ERROR(MakeFolders(folder));
    lock = FileDescriptor(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock.get() < 0) return SystemError("write in " + folder.string());
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
      return BadInput("another campaign is running in ", folder.string());
  } else if (!std::filesystem::exists(file, ignored)) {
    return BadInput(folder.string(), " is not a campaign's folder: it has no campaign.db");
  }
  ASSIGN_OR_RETURN(Database database, Database::Open(file, writable));
  std::unique_ptr<Store> store(new Store(folder, std::move(lock), std::move(database)));
  RETURN_IF_ERROR(store->Prepare(writable));
  return store;
}

absl::Status Store::Prepare(bool writable) {
  ASSIGN_OR_RETURN(const auto rows, database_.Query("PRAGMA user_version"));
  const int64_t version = version_ = rows[0][0].number;
  if (version > kCampaignVersion || version < (writable ? 0 : 1)) {
    return BadInput(folder_.string(), " has format version ", version,
                    ", and this release reads up to version  ", kCampaignVersion);
  }
  if (!writable) return absl::OkStatus();
  // A commit for every batch must not wait for the disk.
  RETURN_IF_ERROR(database_.Execute("PRAGMA journal_mode = WAL"));
  RETURN_IF_ERROR(database_.Execute("PRAGMA synchronous = NORMAL"));
  if (std::exchange(version_, kCampaignVersion) == kCampaignVersion) return absl::OkStatus();
  return database_.Transaction([&] {
    for (size_t i = 0; i < kSchema.size() && version == 0; ++i)
      RETURN_IF_ERROR(database_.Execute(kSchema[i]));
    for (const char* change : kToVersion2) RETURN_IF_ERROR(database_.Execute(change));
    return database_.Execute(Cat("PRAGMA user_version = ", kCampaignVersion));
  });
}

absl::StatusOr<CampaignState> Store::Read() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto settings, database_.Query("SELECT name, value FROM settings"));
  ASSIGN_OR_RETURN(const auto totals, database_.Query("SELECT name, value FROM totals"));
  ASSIGN_OR_RETURN(
      const auto waiting,
      database_.Query("SELECT count(*), sum(NOT familiar AND verdict != 'disputed') FROM queue"));
  ASSIGN_OR_RETURN(
      const auto findings,
      database_.Query(Cat(
          "SELECT id, verdict, title, form, build, folder, operations, is_finding, hits, ",
          version_ < 2 ? "''" : "toolchain", " FROM findings ORDER BY operations, hits DESC, id")));
  CampaignState state{.waiting = waiting[0][0].number, .unfamiliar_bugs = waiting[0][1].number};
  for (const Database::Row& row : settings) state.settings[row[0].text] = row[1].text;
  for (const Database::Row& row : totals) state.totals[row[0].text] = row[1].number;
  for (const Database::Row& row : findings) {
    state.findings.push_back(
        {row[0].text, row[1].text, row[2].text, row[3].text, row[4].text, row[5].text,
         static_cast<int>(row[6].number), row[7].number != 0, row[8].number,
         row[9].text.empty() && state.settings.contains("toolchain") ? state.settings["toolchain"]
                                                                     : row[9].text});
  }
  return state;
}

absl::Status Store::SaveSettings(const Settings& settings) {
  const std::lock_guard lock(mutex_);
  return database_.Transaction([&] {
    for (const auto& [name, value] : settings)
      RETURN_IF_ERROR(database_.Execute("REPLACE INTO settings VALUES (?, ?)", {name, value}));
    return absl::OkStatus();
  });
}

absl::Status Store::AddTotalsLocked(const Totals& more) {
  for (const auto& [name, value] : more) {
    RETURN_IF_ERROR(database_.Execute(
        "INSERT INTO totals VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = value + ?2",
        {name, value}));
  }
  return absl::OkStatus();
}

absl::Status Store::AddTotals(const Totals& more) {
  const std::lock_guard lock(mutex_);
  return database_.Transaction([&] { return AddTotalsLocked(more); });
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

absl::Status Store::Enqueue(const Failure& failure) {
  const std::string verdict = failure.verdict.name();
  const std::string form = absl::StrJoin(FormOf(failure.test.program), " ");
  ASSIGN_OR_RETURN(const auto known,
                   database_.Query("SELECT form FROM findings WHERE verdict = ?", {verdict}));
  ASSIGN_OR_RETURN(const auto waiting, database_.Query("SELECT count(*) FROM queue"));
  const bool familiar = std::ranges::any_of(
      known, [&](const Database::Row& row) { return Includes(form, row[0].text); });
  if (familiar && waiting[0][0].number >= kMostWaiting)
    return AddTotalsLocked({{"failures_not_kept", 1}});
  RETURN_IF_ERROR(database_.Execute("INSERT INTO queue VALUES (NULL, ?, ?, ?, ?)",
                                    {familiar ? 1 : 0, verdict, form, failure.toolchain}));
  return database_.Execute("INSERT INTO queued_cases VALUES (last_insert_rowid(), ?)",
                           {PrintCase(failure.test)});
}

absl::Status Store::RecordBatch(int64_t batch, int64_t cases_done, const Totals& more,
                                const std::vector<Failure>& failures) {
  const std::lock_guard lock(mutex_);
  return database_.Transaction([&] {
    for (const Failure& failure : failures) RETURN_IF_ERROR(Enqueue(failure));
    RETURN_IF_ERROR(AddTotalsLocked(more));
    return database_.Execute("REPLACE INTO batches VALUES (?, ?)", {batch, cases_done});
  });
}

absl::StatusOr<std::optional<QueuedFailure>> Store::TakeFailure(bool even_familiar) {
  const std::lock_guard lock(mutex_);
  // Verdicts with few findings go first, so that a common one cannot starve the rest. Short
  // programs reduce fastest.
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query(
          "SELECT id, verdict, toolchain FROM queue LEFT JOIN (SELECT verdict, count(*) AS known "
          "FROM "
          "findings GROUP BY verdict)"
          " USING (verdict) WHERE familiar <= ? ORDER BY familiar, known, length(form) LIMIT ?",
          {even_familiar ? 1 : 0, std::ssize(taken_) + 1}));
  for (const Database::Row& row : rows) {
    if (!taken_.insert(row[0].number).second) continue;
    ASSIGN_OR_RETURN(const auto text,
                     database_.Query("SELECT ws FROM queued_cases WHERE id = ?", {row[0].number}));
    ASSIGN_OR_RETURN(Case test, ParseCase(text.empty() ? "" : text[0][0].text));
    return QueuedFailure{row[0].number, row[1].text, std::move(test), row[2].text};
  }
  return std::nullopt;
}

absl::Status Store::Dequeue(int64_t id) {
  taken_.erase(id);
  RETURN_IF_ERROR(database_.Execute("DELETE FROM queue WHERE id = ?", {id}));
  return database_.Execute("DELETE FROM queued_cases WHERE id = ?", {id});
}

absl::Status Store::AddFinding(const Finding& finding) {
  ASSIGN_OR_RETURN(const auto waiting,
                   database_.Query("SELECT id, form FROM queue WHERE verdict = ? AND NOT familiar",
                                   {finding.verdict}));
  for (const Database::Row& row : waiting) {
    if (Includes(row[1].text, finding.form))
      RETURN_IF_ERROR(
          database_.Execute("UPDATE queue SET familiar = 1 WHERE id = ?", {row[0].number}));
  }
  return database_.Execute(
      "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1, ?)",
      {finding.id, finding.verdict, finding.title, finding.form, finding.build, finding.folder,
       finding.operations, finding.is_finding ? 1 : 0, finding.toolchain});
}

absl::StatusOr<bool> Store::RecordReduced(const QueuedFailure& original, const Failure& reduced,
                                          const Environment& environment) {
  Finding finding = Summarize(reduced);
  finding.toolchain = environment.toolchain.name();
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto known,
                   database_.Query("SELECT 1 FROM findings WHERE id = ?", {finding.id}));
  if (known.empty())
    RETURN_IF_ERROR(WriteFindingFolder(folder_, reduced, original.test, environment));
  RETURN_IF_ERROR(database_.Transaction([&] {
    RETURN_IF_ERROR(Dequeue(original.id));
    RETURN_IF_ERROR(AddTotalsLocked({{"failures_reduced", 1}}));
    return known.empty() ? AddFinding(finding)
                         : database_.Execute("UPDATE findings SET hits = hits + 1 WHERE id = ?",
                                             {finding.id});
  }));
  return known.empty();
}

}  // namespace warpsmith
