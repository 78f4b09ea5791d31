#include "triage/store/database/backup.h"

#include "absl/strings/str_join.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr OutputKind kBackupFile = {"warpsmith as a backup of campaign.db", "#"};

}  // namespace

Backup Backup::OfCampaign(const Path& campaign) {
  return {campaign / "campaign.backup",
          {},
          {{"settings", "name, value"},
           {"totals", "name, value"},
           {"batches", "number, cases_done"},
           {"timeline", "milliseconds, cases, failing, milliseconds_in_triage"},
           {"signals", "id"},
           {"known_bugs", "id, title, origin, hits"}}};
}

Backup Backup::OfFinding(const Path& folder, const std::string& id) {
  return {
      folder / "finding.backup",
      {id},
      {{"findings", kFindingColumns, "WHERE id = ?"}, {"former_ids", "id, now", "WHERE now = ?"}}};
}

Backup Backup::OfFailure(const Path& campaign, int64_t id) {
  return {
      campaign / kQueueBackups / Cat(id),
      {id},
      {{"queue", "id, familiar, verdict, form, toolchain, tried, audit_of, traits", "WHERE id = ?"},
       {"queued_cases", "id, ws", "WHERE id = ?"}}};
}

Backup Backup::OfEvidence(const Path& campaign, int64_t page) {
  return {campaign / kEvidenceBackups / Cat(page),
          {page * kRecordsInPage},
          {{"evidence",
            "number, id, cause, hits, audit_of, former_id, milliseconds, ws, copy_of, source, "
            "source_hash",
            Cat("WHERE number >= ?1 AND number < ?1 + ", kRecordsInPage)}}};
}

Path Backup::File() const {
  for (int number = 1;; ++number) {
    Path file = Numbered(file_, number);
    if (!Exists(file) || ReadSealed(file, kBackupFile)) return file;
  }
}

std::optional<std::string> Backup::Read() const { return ReadSealed(File(), kBackupFile); }

absl::Status Backup::Save(Database& database) const {
  const auto lock = database.Lock();
  std::string text;
  for (const auto& [name, columns, rows] : tables_) {
    ASSIGN_OR_RETURN(const auto dump,
                     database.Value(Cat("SELECT json_group_array(json_array(", columns,
                                        ")) FROM (SELECT * FROM ", name, " ", rows, ")"),
                                    key_));
    Append(text, name, " ", dump.text, "\n");
  }
  const Path file = File();
  if (ReadSealed(file, kBackupFile) == text) return absl::OkStatus();
  RETURN_IF_ERROR(MakeFolders(file.parent_path()));
  return ReplaceFile(file, Sealed(text, kBackupFile));
}

absl::Status Backup::Restore(Database& database) const {
  const std::vector<std::string> lines = Split(Read().value_or(""), '\n');
  for (const Table& table : tables_) {
    std::vector<std::string> fields = Split(table.columns, ',');
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = Cat("json_extract(value, '$[", i, "]')");
    for (const std::string& line : lines) {
      if (!line.starts_with(table.name + " ")) continue;
      RETURN_IF_ERROR(database.Execute(Cat("INSERT OR IGNORE INTO ", table.name, " SELECT ",
                                           absl::StrJoin(fields, ", "), " FROM json_each(?)"),
                                       {line.substr(table.name.size())}));
    }
  }
  return absl::OkStatus();
}

void Backup::Remove() const {
  std::error_code ignored;
  std::filesystem::remove(File(), ignored);
}

}  // namespace warpsmith::triage
