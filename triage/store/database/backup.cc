#include "triage/store/database/backup.h"

#include "absl/strings/str_join.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr OutputKind kBackupFile = {"warpsmith as a backup of campaign.db", "#"};

}  // namespace

// A line of the file is a table's name, and its rows as a JSON array of arrays.
struct Backup::Table {
  std::string name;
  std::string columns;
  std::string rows = {};  // Which of them, with ? for the id.
};

Backup Backup::OfCampaign(const Path& campaign) {
  return {kCampaign, campaign / "campaign.backup", ""};
}

Backup Backup::OfFinding(const Path& folder, const std::string& id) {
  return {kFinding, folder / "finding.backup", id};
}

Backup Backup::OfFailure(const Path& campaign, int64_t id) {
  return {kFailure, campaign / kQueueBackups / Cat(id), Cat(id)};
}

Backup Backup::OfEvidence(const Path& campaign, int64_t page) {
  return {kEvidence, campaign / kEvidenceBackups / Cat(page), Cat(page * kRecordsInPage)};
}

std::vector<Backup::Table> Backup::Tables() const {
  if (subject_ == kCampaign) {
    return {{"settings", "name, value"},
            {"totals", "name, value"},
            {"batches", "number, cases_done"},
            {"timeline", "milliseconds, cases, failing, milliseconds_in_triage"},
            {"signals", "id"},
            {"known_bugs", "id, title, origin, hits"}};
  }
  if (subject_ == kFailure) {
    return {{"queue", "id, familiar, verdict, form, toolchain, tried, audit_of", "WHERE id = ?"},
            {"queued_cases", "id, ws", "WHERE id = ?"}};
  }
  if (subject_ == kEvidence) {
    return {{"evidence",
             "number, id, cause, hits, is_bound, audit_of, former_id, spared, milliseconds, ws, "
             "copy_of",
             Cat("WHERE number >= ?1 AND number < ?1 + ", kRecordsInPage)}};
  }
  return {{"findings", kFindingColumns, "WHERE id = ?"},
          {"former_ids", "id, now", "WHERE now = ?"}};
}

Path Backup::File() const {
  for (int number = 1;; ++number) {
    Path file = Numbered(file_, number);
    if (!Exists(file) || ReadSealed(file, kBackupFile)) return file;
  }
}

std::optional<std::string> Backup::Read() const { return ReadSealed(File(), kBackupFile); }

absl::Status Backup::Save(Database& database) const {
  Database::Parameters parameters;
  if (subject_ != kCampaign) parameters.emplace_back(id_);
  std::string text;
  for (const auto& [name, columns, rows] : Tables()) {
    ASSIGN_OR_RETURN(const auto dump,
                     database.Query(Cat("SELECT json_group_array(json_array(", columns,
                                        ")) FROM (SELECT * FROM ", name, " ", rows, ")"),
                                    parameters));
    Append(text, name, " ", dump[0][0].text, "\n");
  }
  const Path file = File();
  if (ReadSealed(file, kBackupFile) == text) return absl::OkStatus();
  RETURN_IF_ERROR(MakeFolders(file.parent_path()));
  return ReplaceFile(file, Sealed(text, kBackupFile));
}

absl::Status Backup::Restore(Database& database) const {
  const std::vector<std::string> lines = Split(Read().value_or(""), '\n');
  for (const Table& table : Tables()) {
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
