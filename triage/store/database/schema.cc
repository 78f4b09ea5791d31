#include "triage/store/database/schema.h"

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// As release 1.0.0 has them. A new database starts from these too, so all take one path.
constexpr const char* kVersion4 = R"(
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE totals (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE batches (number INTEGER PRIMARY KEY, cases_done INTEGER NOT NULL);
CREATE TABLE signals (id INTEGER PRIMARY KEY);
CREATE TABLE timeline (milliseconds INTEGER PRIMARY KEY, cases INTEGER NOT NULL,
  failing INTEGER NOT NULL, milliseconds_in_triage INTEGER NOT NULL);
CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, familiar INTEGER NOT NULL,
  verdict TEXT NOT NULL, form TEXT NOT NULL, toolchain TEXT NOT NULL DEFAULT '',
  tried INTEGER NOT NULL DEFAULT 0, audit_of TEXT NOT NULL DEFAULT '');
CREATE INDEX queue_in_order ON queue (verdict, tried, familiar, length(form));
CREATE TABLE queued_cases (id INTEGER PRIMARY KEY, ws TEXT NOT NULL);
CREATE TABLE findings (id TEXT PRIMARY KEY, verdict TEXT NOT NULL, title TEXT NOT NULL,
  form TEXT NOT NULL, build TEXT NOT NULL, folder TEXT NOT NULL, operations INTEGER NOT NULL,
  is_finding INTEGER NOT NULL, hits INTEGER NOT NULL, toolchain TEXT NOT NULL DEFAULT '',
  state TEXT NOT NULL DEFAULT 'new', link TEXT NOT NULL DEFAULT '',
  first_milliseconds INTEGER NOT NULL DEFAULT 0, from_cpp INTEGER NOT NULL DEFAULT 0,
  first_bad TEXT NOT NULL DEFAULT '', first_fixed TEXT NOT NULL DEFAULT '');
CREATE TABLE former_ids (id TEXT PRIMARY KEY, now TEXT NOT NULL);
CREATE TABLE causes (id TEXT PRIMARY KEY, title TEXT NOT NULL, origin TEXT NOT NULL,
  hits INTEGER NOT NULL, cause TEXT NOT NULL);
CREATE TABLE reductions (cause TEXT NOT NULL, milliseconds INTEGER NOT NULL,
  audit_of TEXT NOT NULL, ws TEXT NOT NULL, evidence TEXT NOT NULL))";

// Version 4 kept what each entry had gathered, and only some of what that came from. So an entry
// becomes one record, with the hits that its reductions do not account for.
constexpr const char* kVersion5 = R"(
CREATE TABLE evidence (number INTEGER PRIMARY KEY, id TEXT NOT NULL, cause TEXT NOT NULL DEFAULT '',
  hits INTEGER NOT NULL, audit_of TEXT NOT NULL DEFAULT '', former_id TEXT NOT NULL DEFAULT '',
  milliseconds INTEGER NOT NULL DEFAULT -1, ws TEXT NOT NULL DEFAULT '',
  copy_of INTEGER NOT NULL DEFAULT 0, source TEXT NOT NULL DEFAULT '',
  source_hash INTEGER NOT NULL DEFAULT 0);
CREATE INDEX reductions_by_audit ON reductions (audit_of);
INSERT INTO evidence (id, cause, hits)
  SELECT id, iif(instr(cause, '"verdict":""'), '', cause), coalesce(findings.hits, causes.hits)
    - (SELECT count(*) FROM reductions WHERE reductions.cause = causes.id)
    + (SELECT count(*) FROM reductions WHERE audit_of = causes.id)
  FROM causes LEFT JOIN findings USING (id) ORDER BY causes.rowid;
INSERT INTO evidence (id, hits)
  SELECT id, hits FROM findings WHERE id NOT IN (SELECT id FROM causes);
INSERT INTO evidence (id, cause, hits, audit_of, milliseconds, ws)
  SELECT cause, evidence, 1, audit_of, milliseconds, ws FROM reductions
  WHERE cause IN (SELECT id FROM causes) ORDER BY rowid;
INSERT INTO evidence (id, hits, former_id) SELECT now, 0, id FROM former_ids WHERE now != '';
CREATE TABLE known_bugs (id TEXT PRIMARY KEY, title TEXT NOT NULL, origin TEXT NOT NULL,
  hits INTEGER NOT NULL);
INSERT INTO known_bugs SELECT id, title, origin, hits FROM causes WHERE origin != '';
DROP TABLE causes;
DROP TABLE reductions;
ALTER TABLE queue ADD COLUMN traits TEXT NOT NULL DEFAULT '';
ALTER TABLE findings DROP COLUMN is_finding;
ALTER TABLE findings ADD COLUMN shown_by TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN confirmation TEXT NOT NULL DEFAULT 'untried';
ALTER TABLE findings ADD COLUMN fails_on TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN known_as TEXT NOT NULL DEFAULT '';
CREATE INDEX sources ON evidence (source) WHERE source != '';
CREATE INDEX evidence_by_id ON evidence (id);
CREATE INDEX variants ON evidence (id) WHERE ws != '';
CREATE INDEX audits ON evidence (audit_of, id) WHERE audit_of != '';
CREATE INDEX reductions_by_time ON evidence (milliseconds) WHERE milliseconds >= 0;
CREATE INDEX former_ids_by_now ON former_ids (now);
CREATE INDEX findings_by_link ON findings (link))";

}  // namespace

absl::Status Migrate(Database& database) {
  return database.Transaction([&] {
    ASSIGN_OR_RETURN(const int64_t found, database.Number("PRAGMA user_version"));
    // What a release has run is never edited.
    for (const auto& [version, script] : {std::pair(4, kVersion4), std::pair(5, kVersion5)}) {
      if (found >= version) continue;
      for (const std::string& sql : Split(script, ';')) RETURN_IF_ERROR(database.Execute(sql));
    }
    return database.Execute(Cat("PRAGMA user_version = ", kCampaignVersion));
  });
}

}  // namespace warpsmith::triage
