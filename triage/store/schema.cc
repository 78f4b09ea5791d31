#include "triage/store/schema.h"

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {

absl::Status Migrate(Database& database) {
  // Each list leads to the next version. What a release has run is never edited.
  // clang-format off
  const std::array<std::vector<const char*>, kCampaignVersion> steps = {{
      {"CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
       "CREATE TABLE totals (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
       "CREATE TABLE batches (number INTEGER PRIMARY KEY, cases_done INTEGER NOT NULL)",
       "CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, familiar INTEGER NOT NULL,"
       " verdict TEXT NOT NULL, form TEXT NOT NULL)",
       "CREATE TABLE queued_cases (id INTEGER PRIMARY KEY, ws TEXT NOT NULL)",
       "CREATE TABLE findings (id TEXT PRIMARY KEY, verdict TEXT NOT NULL, title TEXT NOT NULL,"
       " form TEXT NOT NULL, build TEXT NOT NULL, folder TEXT NOT NULL, operations INTEGER NOT NULL,"
       " is_finding INTEGER NOT NULL, hits INTEGER NOT NULL)"},
      {"ALTER TABLE queue ADD COLUMN toolchain TEXT NOT NULL DEFAULT ''",
       "ALTER TABLE findings ADD COLUMN toolchain TEXT NOT NULL DEFAULT ''"},
      {"ALTER TABLE queue ADD COLUMN tried INTEGER NOT NULL DEFAULT 0",
       "ALTER TABLE queue ADD COLUMN audit_of TEXT NOT NULL DEFAULT ''",
       "ALTER TABLE findings ADD COLUMN state TEXT NOT NULL DEFAULT 'new'",
       "ALTER TABLE findings ADD COLUMN link TEXT NOT NULL DEFAULT ''",
       "ALTER TABLE findings ADD COLUMN first_milliseconds INTEGER NOT NULL DEFAULT 0",
       "ALTER TABLE findings ADD COLUMN from_cpp INTEGER NOT NULL DEFAULT 0",
       "ALTER TABLE findings ADD COLUMN first_bad TEXT NOT NULL DEFAULT ''",
       "ALTER TABLE findings ADD COLUMN first_fixed TEXT NOT NULL DEFAULT ''",
       "CREATE TABLE causes (id TEXT PRIMARY KEY, title TEXT NOT NULL, origin TEXT NOT NULL,"
       " hits INTEGER NOT NULL, cause TEXT NOT NULL)",
       "CREATE TABLE reductions (cause TEXT NOT NULL, milliseconds INTEGER NOT NULL,"
       " audit_of TEXT NOT NULL, ws TEXT NOT NULL, evidence TEXT NOT NULL)",
       "CREATE INDEX reductions_by_cause ON reductions (cause)",
       "CREATE INDEX reductions_by_time ON reductions (milliseconds)",
       "CREATE TABLE former_ids (id TEXT PRIMARY KEY, now TEXT NOT NULL)",
       "CREATE TABLE timeline (milliseconds INTEGER PRIMARY KEY, cases INTEGER NOT NULL,"
       " failing INTEGER NOT NULL, milliseconds_in_triage INTEGER NOT NULL)"},
      {"CREATE TABLE signals (id INTEGER PRIMARY KEY)",
       "CREATE INDEX queue_in_order ON queue (verdict, tried, familiar, length(form))"},
      {"CREATE INDEX IF NOT EXISTS former_ids_by_now ON former_ids (now)",
       "CREATE INDEX IF NOT EXISTS findings_by_link ON findings (link)",
       "CREATE INDEX IF NOT EXISTS audits ON reductions (audit_of, cause) WHERE audit_of != ''",
       "CREATE INDEX IF NOT EXISTS variants ON reductions (cause) WHERE ws != ''"}}};
  // clang-format on
  return database.Transaction([&] {
    ASSIGN_OR_RETURN(const auto rows, database.Query("PRAGMA user_version"));
    for (int64_t version = rows[0][0].number; version < kCampaignVersion; ++version) {
      for (const char* change : steps[version]) RETURN_IF_ERROR(database.Execute(change));
    }
    return database.Execute(Cat("PRAGMA user_version = ", kCampaignVersion));
  });
}

}  // namespace warpsmith
