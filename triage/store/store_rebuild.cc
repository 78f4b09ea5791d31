// How a store keeps its folder fit to rebuild the database from, and rebuilds it.

#include <algorithm>

#include "absl/time/clock.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/backup.h"
#include "triage/store/store.h"

namespace warpsmith {

absl::Status Store::BackUpCampaign() {
  const std::lock_guard lock(mutex_);
  last_backup_ = absl::Now();
  return Backup::OfCampaign(folder_).Save(database_);
}

absl::Status Store::BackUpChangedFindings() {
  for (const std::string& id : std::exchange(changed_, {})) {
    ASSIGN_OR_RETURN(const std::string folder, FolderOf(id));
    std::error_code ignored;
    if (!folder.empty() && std::filesystem::is_directory(folder_ / folder, ignored))
      RETURN_IF_ERROR(Backup::OfFinding(folder_ / folder, id).Save(database_));
  }
  return absl::OkStatus();
}

absl::Status Store::BackUpAll() {
  return Transaction([&] {
    ASSIGN_OR_RETURN(const auto findings, database_.Query("SELECT id FROM findings"));
    for (const Database::Row& row : findings) changed_.insert(row[0].text);
    ASSIGN_OR_RETURN(const auto queue, database_.Query("SELECT id FROM queue"));
    for (const Database::Row& row : queue) {
      const Backup backup = Backup::OfFailure(folder_, row[0].number);
      if (!Exists(backup.File())) RETURN_IF_ERROR(backup.Save(database_));
    }
    return BackUpCampaign();
  });
}

absl::Status Store::RecoverFinding(const std::string& folder) {
  const std::string id = Path(folder).stem();
  ASSIGN_OR_RETURN(const auto joined,
                   database_.Query("SELECT 1 FROM former_ids WHERE id = ?", {id}));
  ASSIGN_OR_RETURN(const std::string recorded, FolderOf(id));
  if (!joined.empty() || (!recorded.empty() && Exists(folder_ / recorded))) return absl::OkStatus();
  if (!recorded.empty()) {
    // It is there under another name, as ID.old.
    if (!ReadFinding(folder_, folder).ok()) return absl::OkStatus();
    return database_.Execute("UPDATE findings SET folder = ? WHERE id = ?", {folder, id});
  }
  // A person's copy of a folder has a backup too, but that names the original.
  const Backup backup = Backup::OfFinding(folder_ / folder, id);
  if (backup.Read().value_or("").find(Cat("\"", folder, "\"")) != std::string::npos)
    return backup.Restore(database_);
  const absl::StatusOr<Finding> finding = ReadFinding(folder_, folder);
  if (!finding.ok()) return absl::OkStatus();
  RETURN_IF_ERROR(PutFindingRow(*finding));
  return database_.Execute("UPDATE findings SET hits = 1, from_cpp = ? WHERE id = ?",
                           {finding->from_cpp ? 1 : 0, id});
}

absl::Status Store::RecoverFindings() {
  for (const char* group : kDossierGroups) {
    for (const Path& entry : EntriesOf(folder_ / group))
      RETURN_IF_ERROR(RecoverFinding(Path(group) / entry.filename()));
  }
  return database_.Execute("DELETE FROM former_ids WHERE id IN (SELECT id FROM findings)");
}

absl::Status Store::Rebuild(const std::vector<Database::Row>& marks) {
  // Not our own Transaction, as a reader writes no backups.
  RETURN_IF_ERROR(database_.Transaction([&] {
    RETURN_IF_ERROR(RecoverFindings());
    RETURN_IF_ERROR(Backup::OfCampaign(folder_).Restore(database_));
    std::set<uint64_t> failures;
    for (const Path& file : EntriesOf(folder_ / kQueueBackups))
      failures.insert(ParseUnsigned(file.stem().string()).value_or(0));
    for (const uint64_t id : failures)
      RETURN_IF_ERROR(Backup::OfFailure(folder_, static_cast<int64_t>(id)).Restore(database_));
    for (const Database::Row& mark : marks) {
      if (std::ranges::count(kStates, mark[1].text) == 0) continue;
      RETURN_IF_ERROR(database_.Execute(
          "UPDATE findings SET state = ?, link = ? WHERE id = ? AND state = 'new'",
          {mark[1].text, mark[2].text, mark[0].text}));
    }
    return absl::OkStatus();
  }));
  changed_.clear();
  was_rebuilt_ = true;
  return absl::OkStatus();
}

}  // namespace warpsmith
