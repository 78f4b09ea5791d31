#include "triage/store/store.h"

#include <fcntl.h>
#include <sys/file.h>

#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/campaign_folder.h"
#include "triage/store/database/schema.h"

namespace warpsmith::triage {
namespace {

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

// Those that the files in a folder of backups are named by.
std::set<int64_t> NumbersIn(const Path& folder) {
  std::set<int64_t> numbers;
  for (const Path& file : EntriesOf(folder))
    numbers.insert(static_cast<int64_t>(ParseUnsigned(file.stem().string()).value_or(0)));
  return numbers;
}

}  // namespace

int64_t CampaignState::disputed() const {
  int64_t filed = 0;
  for (const Finding& one : findings)
    filed += one.verdict.kind == oracles::Verdict::kDisputed ? one.hits : 0;
  return std::max(filed, total("verdict_disputed"));
}

std::string WaitingNotice(const CampaignState& state) {
  return Cat(state.waiting, state.waiting == 1 ? " failure waits" : " failures wait",
             " in the queue, and may be bugs that are not listed yet; `warpsmith triage --out` "
             "with this folder works them off");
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
  // An upgrade would pull the tables from under a campaign of the older release.
  if (access >= kRun || (writes && !is_current)) {
    ASSIGN_OR_RETURN(lock, LockFolder(folder));
  }
  ASSIGN_OR_RETURN(Database database,
                   writes ? DatabaseToWrite(folder, std::move(found))
                          : DatabaseToRead(folder, std::move(found), access == kSnapshot));
  if (access >= kRun)
    RETURN_IF_ERROR(database.ChooseJournal(access == kRun && IsOnLocalDisk(folder)));
  ASSIGN_OR_RETURN(const int64_t version, database.Number("PRAGMA user_version"));
  if (version != kCampaignVersion) RETURN_IF_ERROR(Migrate(database));
  std::unique_ptr<Store> store(new Store(folder, std::move(lock), std::move(database), writes));
  if (is_current && access < kRun) return store;
  RETURN_IF_ERROR(store->Transaction([&] {
    if (is_lost) RETURN_IF_ERROR(store->Rebuild(marks));
    // A run may have died between writing a folder and recording it.
    if (access >= kRun) RETURN_IF_ERROR(store->RecoverFindings());
    return writes ? store->BackUpAll() : absl::OkStatus();
  }));
  return store;
}

absl::StatusOr<CampaignState> Store::Read() {
  const auto lock = storage_.Lock();
  ASSIGN_OR_RETURN(CampaignProgress progress, progress_.Read());
  CampaignState state{std::move(progress)};
  ASSIGN_OR_RETURN(state.findings, findings_.Read());
  ASSIGN_OR_RETURN(const auto known,
                   storage_.Query("SELECT * FROM known_bugs WHERE hits > 0 AND id NOT IN"
                                  " (SELECT id FROM findings) ORDER BY hits DESC, id"));
  for (const Database::Row& row : known)
    state.known.push_back({row[0].text, row[1].text, row[2].text, row[3].number});
  ASSIGN_OR_RETURN(const auto waiting,
                   storage_.Query("SELECT count(*), sum(NOT familiar AND verdict != ?) FROM queue"
                                  " WHERE audit_of = ''",
                                  {oracles::VerdictClass{oracles::Verdict::kDisputed}.name()}));
  state.waiting = waiting[0][0].number;
  state.unfamiliar_bugs = waiting[0][1].number;
  ASSIGN_OR_RETURN(
      state.median_reduction_milliseconds,
      storage_.Number("SELECT milliseconds FROM evidence WHERE milliseconds >= 0 ORDER BY 1 LIMIT 1"
                      " OFFSET (SELECT count(*) / 2 FROM evidence WHERE milliseconds >= 0)"));
  // An audit that disagreed no longer does once the two groups are joined.
  ASSIGN_OR_RETURN(
      state.totals["audits_wrong"],
      storage_.Number("SELECT count(*) FROM evidence LEFT JOIN former_ids AS a ON a.id = audit_of"
                      " LEFT JOIN former_ids AS b ON b.id = evidence.id WHERE audit_of != ''"
                      " AND coalesce(a.now, audit_of) != coalesce(b.now, evidence.id)"));
  return state;
}

absl::Status Store::RecordBatch(int64_t batch, int64_t cases_done, const Totals& more,
                                const std::vector<Failure>& failures,
                                const runtime::Signals& signals) {
  return Transaction([&] {
    for (const Failure& failure : failures) RETURN_IF_ERROR(queue_.Add(failure));
    RETURN_IF_ERROR(progress_.AddTotals(more));
    return progress_.AddBatch(batch, cases_done, signals);
  });
}

absl::Status Store::Rebuild(const std::vector<Database::Row>& marks) {
  was_rebuilt_ = true;
  for (const int64_t page : NumbersIn(folder() / kEvidenceBackups))
    RETURN_IF_ERROR(storage_.Restore(Backup::OfEvidence(folder(), page)));
  for (const int64_t id : NumbersIn(folder() / kQueueBackups))
    RETURN_IF_ERROR(storage_.Restore(Backup::OfFailure(folder(), id)));
  RETURN_IF_ERROR(RecoverFindings());
  RETURN_IF_ERROR(storage_.Restore(Backup::OfCampaign(folder())));
  for (const Database::Row& mark : marks) {
    const absl::StatusOr<FindingState> state = ParseState(mark[1].text);
    ASSIGN_OR_RETURN(const std::optional<Finding> finding, findings_.Get(mark[0].text));
    if (state.ok() && finding && finding->state == FindingState::kNew)
      RETURN_IF_ERROR(findings_.Mark(finding->id, *state, mark[2].text));
  }
  return absl::OkStatus();
}

absl::Status Store::RecoverFindings() {
  RETURN_IF_ERROR(findings_.Recover());
  // One whose evidence is lost keeps its hits, and is studied again when the campaign resumes.
  ASSIGN_OR_RETURN(const auto bare,
                   storage_.Query("SELECT id, hits FROM findings WHERE NOT EXISTS"
                                  " (SELECT 1 FROM evidence WHERE id = findings.id)"));
  for (const Database::Row& row : bare)
    RETURN_IF_ERROR(evidence_.Append({.id = row[0].text, .hits = row[1].number}));
  return absl::OkStatus();
}

absl::Status Store::BackUpAll() {
  ASSIGN_OR_RETURN(const auto findings, storage_.Query("SELECT id FROM findings"));
  for (const Database::Row& row : findings) storage_.BackUpFinding(row[0].text);
  ASSIGN_OR_RETURN(const auto queue, storage_.Query("SELECT id FROM queue"));
  for (const Database::Row& row : queue) {
    const Backup backup = Backup::OfFailure(folder(), row[0].number);
    if (!Exists(backup.File())) RETURN_IF_ERROR(storage_.Save(backup));
  }
  // A run that was killed may have backed up evidence that it never committed.
  ASSIGN_OR_RETURN(const int64_t last, storage_.Number("SELECT max(number) FROM evidence"));
  const int64_t pages = last == 0 ? 0 : (last / kRecordsInPage) + 1;
  for (const int64_t page : NumbersIn(folder() / kEvidenceBackups)) {
    if (page >= pages) Backup::OfEvidence(folder(), page).Remove();
  }
  for (int64_t page = 0; page < pages; ++page) {
    if (page + 1 == pages || !Exists(Backup::OfEvidence(folder(), page).File()))
      storage_.BackUpEvidence(page);
  }
  return progress_.BackUp();
}

}  // namespace warpsmith::triage
