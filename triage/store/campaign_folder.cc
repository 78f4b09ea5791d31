#include "triage/store/campaign_folder.h"

#include <algorithm>
#include <fstream>

#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/database/backup.h"
#include "triage/store/database/schema.h"
#include "triage/store/finding_details.h"

namespace warpsmith::triage {
namespace {

constexpr std::array kSideFiles = {"-wal", "-journal", "-shm"};

// SQLite deletes or overwrites whatever has one of these names.
bool IsSqlitesOwn(const Path& file) {
  constexpr uintmax_t kPage = 4096;
  std::error_code error;
  const auto status = std::filesystem::symlink_status(file, error);
  if (!std::filesystem::exists(status)) return true;
  if (!std::filesystem::is_regular_file(status)) return false;
  // Closing this one would drop the locks of another connection, so only its size is looked at.
  if (file.string().ends_with("-shm")) {
    const uintmax_t size = std::filesystem::file_size(file, error);
    return error || size <= 3 || size % kPage == 0;
  }
  std::string magic(3, '\0');
  std::ifstream(file, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == std::string(3, '\0') || magic == "\x37\x7f\x06" || magic == "\xd9\xd5\x05";
}

// The error is DataLoss if it is damaged, or no campaign's.
absl::StatusOr<FoundDatabase::Health> HealthOf(Database& database, int64_t version,
                                               bool checks_all) {
  ASSIGN_OR_RETURN(const auto tables,
                   database.Query("SELECT count(*), sum(name IN ('settings', 'totals', 'queue', "
                                  "'findings')) FROM sqlite_master"));
  if (version == 0 && tables[0][0].number == 0) return FoundDatabase::kBlank;
  if (version < 1 || tables[0][1].number != 4) return absl::DataLossError("");
  ASSIGN_OR_RETURN(const auto check, database.Query(checks_all ? "PRAGMA quick_check(1)"
                                                               : "PRAGMA quick_check(findings)"));
  if (check[0][0].text != "ok") return absl::DataLossError("");
  ASSIGN_OR_RETURN(const auto used,
                   database.Query("SELECT 1 FROM settings UNION ALL SELECT 1 FROM totals UNION ALL "
                                  "SELECT 1 FROM queue UNION ALL SELECT 1 FROM findings LIMIT 1"));
  return used.empty() ? FoundDatabase::kBlank : FoundDatabase::kSound;
}

absl::Status Inspect(const Path& folder, bool only_reads, FoundDatabase& found) {
  // Checking all of a larger one would take far longer than what a reader does with it.
  constexpr uintmax_t kMostBytesChecked = 16 << 20;
  ASSIGN_OR_RETURN(Database opened, Database::Open(folder / kDatabaseName, false));
  Database& database = found.database.emplace(std::move(opened));
  ASSIGN_OR_RETURN(found.version, database.Number("PRAGMA user_version"));
  if (found.version > kCampaignVersion) {
    return BadInput(folder.string(), " has format version ", found.version,
                    ", and this release reads up to version ", kCampaignVersion);
  }
  if (found.version > 0 && found.version < kOldestCampaignVersion) {
    return BadInput(folder.string(), " has format version ", found.version,
                    ", which no release wrote; start a new campaign in another folder");
  }
  std::error_code ignored;
  const bool checks_all = !only_reads || std::filesystem::file_size(folder / kDatabaseName,
                                                                    ignored) <= kMostBytesChecked;
  ASSIGN_OR_RETURN(found.health, HealthOf(database, found.version, checks_all));
  return absl::OkStatus();
}

}  // namespace

bool CanBeRebuilt(const Path& folder) {
  return Backup::OfCampaign(folder).Read() ||
         std::ranges::any_of(kFindingGroups, [&](const char* group) {
           return std::ranges::any_of(EntriesOf(folder / group), [&](const Path& entry) {
             return Backup::OfFinding(entry, "").Read() ||
                    ReadFinding(folder, Path(group) / entry.filename()).ok();
           });
         });
}

bool IsCampaignFolder(const Path& folder) {
  std::error_code ignored;
  const Path file = folder / kDatabaseName;
  return (Exists(file) && !std::filesystem::is_empty(file, ignored)) || CanBeRebuilt(folder);
}

absl::Status CheckLayout(const Path& folder) {
  RETURN_IF_ERROR(CheckFolder(folder));
  for (const char* group : kFindingGroups) RETURN_IF_ERROR(CheckFolder(folder / group));
  RETURN_IF_ERROR(CheckFolder(folder / kEvidenceBackups));
  return CheckFolder(folder / kQueueBackups);
}

absl::StatusOr<FoundDatabase> FindDatabase(const Path& folder, bool only_reads) {
  const Path file = folder / kDatabaseName;
  for (const char* suffix : kSideFiles) {
    if (!IsSqlitesOwn(file.string() + suffix)) return InTheWay(file.string() + suffix);
  }
  FoundDatabase found;
  if (!Exists(file)) return found;
  if (!IsFile(file)) return InTheWay(file);
  if (const absl::Status inspected = Inspect(folder, only_reads, found);
      !absl::IsDataLoss(inspected)) {
    RETURN_IF_ERROR(inspected);
    return found;
  }
  if (!CanBeRebuilt(folder))
    return BadInput(file.string(), " is no campaign's database, or a damaged one with nothing ",
                    "beside it to rebuild from; move it, or give another folder");
  found.health = FoundDatabase::kDamaged;
  return found;
}

absl::Status SetDatabaseAside(const Path& folder) {
  const Path file = folder / kDatabaseName;
  int number = 1;
  while (Exists(Numbered(file.string() + ".damaged", number))) ++number;
  const Path aside = Numbered(file.string() + ".damaged", number);
  return rename(file.c_str(), aside.c_str()) == 0 ? absl::OkStatus()
                                                  : SystemError("rename " + file.string());
}

}  // namespace warpsmith::triage
