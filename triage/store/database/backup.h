// Copies of the rows of campaign.db in sealed files beside it, from which a lost database is
// rebuilt. docs/formats.md lists them.
#pragma once

#include <optional>
#include <string>

#include "triage/store/database/database.h"

namespace warpsmith::triage {

inline constexpr const char* kQueueBackups = "queue.backup";
inline constexpr const char* kEvidenceBackups = "evidence.backup";
// Evidence is backed up in pages, so that a new record rewrites only a small file.
inline constexpr int64_t kRecordsInPage = 64;
// In the order of the fields of Finding.
inline constexpr const char* kFindingColumns =
    "id, verdict, title, form, build, folder, operations, hits, toolchain, state, link, "
    "first_milliseconds, from_cpp, first_bad, first_fixed, shown_by, confirmation, fails_on, "
    "known_as";

class Backup {
 public:
  // The settings, totals, batches and all else that is of no one finding or failure.
  static Backup OfCampaign(const Path& campaign);
  // Its entry, mark, hits and former ids, in its own folder.
  static Backup OfFinding(const Path& folder, const std::string& id);
  static Backup OfFailure(const Path& campaign, int64_t id);
  static Backup OfEvidence(const Path& campaign, int64_t page);

  // Its usual name, or the next one if a person's file has that.
  Path File() const;
  // Nothing if there is none.
  std::optional<std::string> Read() const;
  absl::Status Save(Database& database) const;
  // Rows that the database has stay as they are.
  absl::Status Restore(Database& database) const;
  void Remove() const;

 private:
  // A line of the file is a table's name, and its rows as a JSON array of arrays.
  struct Table {
    std::string name;
    std::string columns;
    std::string rows = {};  // Which of them, with ? for the key.
  };

  Backup(Path file, Database::Parameters key, std::vector<Table> tables)
      : file_(std::move(file)), key_(std::move(key)), tables_(std::move(tables)) {}

  Path file_;
  Database::Parameters key_;
  std::vector<Table> tables_;
};

}  // namespace warpsmith::triage
