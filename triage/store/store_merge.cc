// How a store takes in what another has.

#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/finding_folder.h"
#include "triage/store/store.h"

namespace warpsmith {

absl::Status Store::Refill(const Settings& settings, const std::function<absl::Status()>& fill) {
  return Transaction([&] {
    ASSIGN_OR_RETURN(const auto hits, database_.Query("SELECT id, hits FROM findings"));
    ASSIGN_OR_RETURN(const auto last, database_.Query("SELECT max(rowid) FROM reductions"));
    ASSIGN_OR_RETURN(const auto queue, database_.Query("SELECT id FROM queue"));
    for (const Database::Row& row : queue) RETURN_IF_ERROR(Dequeue(row[0].number));
    for (const char* table : {"settings", "totals", "batches", "signals", "timeline"})
      RETURN_IF_ERROR(database_.Execute(Cat("DELETE FROM ", table)));
    for (const char* table : {"findings", "causes"})
      RETURN_IF_ERROR(database_.Execute(Cat("UPDATE ", table, " SET hits = 0")));
    RETURN_IF_ERROR(fill());
    RETURN_IF_ERROR(database_.Execute(
        "DELETE FROM reductions WHERE rowid <= ? AND cause NOT IN (SELECT id FROM findings WHERE "
        "hits = 0)",
        {last[0][0].number}));
    for (const Database::Row& row : hits) {
      ASSIGN_OR_RETURN(
          const auto unhit,
          database_.Query("SELECT 1 FROM findings WHERE id = ? AND hits = 0", {row[0].text}));
      if (!unhit.empty()) RETURN_IF_ERROR(AddHits(row[0].text, row[1].number));
    }
    RETURN_IF_ERROR(CountWrongAudits());
    return SaveSettings(settings);
  });
}

absl::Status Store::Adopt(const Cause& cause, const Adoption& adoption) {
  return Transaction([&] {
    if (!cause.verdict.empty()) RETURN_IF_ERROR(PutCause(cause));
    if (!adoption.finding) return AddHits(cause.id, adoption.hits);
    Finding finding = *adoption.finding;
    const Path from = adoption.campaign / finding.folder;
    Rename(finding, cause.id);
    ASSIGN_OR_RETURN(const std::string before, FolderOf(cause.id));
    if (adoption.is_better || !Exists(folder_ / before)) {
      ASSIGN_OR_RETURN(const Files files, ReadExample(from, cause.id));
      RETURN_IF_ERROR(PutExample(finding, files));
    }
    if (finding.from_cpp) RETURN_IF_ERROR(PutCppCase(cause.id, ReadCppCase(from)));
    RETURN_IF_ERROR(database_.Execute(
        "UPDATE findings SET first_milliseconds = iif(?2, ?3, min(first_milliseconds, ?3)) "
        "WHERE id = ?1",
        {cause.id, before.empty() ? 1 : 0, finding.first_milliseconds}));
    return AddHits(cause.id, adoption.hits);
  });
}

absl::StatusOr<int64_t> Store::AdoptRecords(Store& other,
                                            const std::map<std::string, std::string>& ids) {
  using Row = Database::Row;
  const auto ours = [&](const Database::Field& id) {
    return ids.contains(id.text) ? ids.at(id.text) : std::string();
  };
  const auto each = [&](const char* sql, const std::function<absl::Status(const Row&)>& adopt) {
    ASSIGN_OR_RETURN(const std::vector<Row> rows, other.database_.Query(sql));
    for (const Row& row : rows) RETURN_IF_ERROR(adopt(row));
    return absl::OkStatus();
  };
  int64_t shared = 0;
  RETURN_IF_ERROR(Transaction([&] {
    // They are taken to have run side by side, so the time is that of the longest.
    RETURN_IF_ERROR(each("SELECT name, value FROM totals", [&](const Row& row) {
      return database_.Execute(
          "INSERT INTO totals VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = iif(name = "
          "'milliseconds', max(value, ?2), value + ?2)",
          {row[0].text, row[1].number});
    }));
    RETURN_IF_ERROR(each("SELECT number, cases_done FROM batches", [&](const Row& row) {
      ASSIGN_OR_RETURN(const int64_t done, CasesDone(row[0].number));
      shared += done > 0 ? 1 : 0;
      return database_.Execute("REPLACE INTO batches VALUES (?, ?)",
                               {row[0].number, std::max(done, row[1].number)});
    }));
    RETURN_IF_ERROR(each("SELECT id FROM signals", [&](const Row& row) {
      return database_.Execute("INSERT OR IGNORE INTO signals VALUES (?)", {row[0].number});
    }));
    RETURN_IF_ERROR(each(
        "SELECT cause, milliseconds, audit_of, ws, evidence FROM reductions", [&](const Row& row) {
          return database_.Execute(
              "INSERT INTO reductions VALUES (?, ?, ?, ?, ?)",
              {ours(row[0]), row[1].number, ours(row[2]), row[3].text, row[4].text});
        }));
    RETURN_IF_ERROR(
        each("SELECT familiar, verdict, form, toolchain, audit_of, ws FROM queue JOIN queued_cases "
             "USING (id)",
             [&](const Row& row) {
               // Another campaign may have found its cause, so attribution is tried again.
               RETURN_IF_ERROR(database_.Execute(
                   "INSERT INTO queue (familiar, verdict, form, toolchain, audit_of, tried) VALUES "
                   "(?, ?, ?, ?, ?5, ?5 != '')",
                   {row[0].number, row[1].text, row[2].text, row[3].text, ours(row[4])}));
               return AddQueuedCase(row[5].text);
             }));
    const auto lead = [&](const std::string& id, const std::string& now) {
      return database_.Execute(
          "INSERT OR IGNORE INTO former_ids SELECT ?1, ?2 WHERE ?1 NOT IN (SELECT id FROM "
          "findings)",
          {id, now});
    };
    for (const auto& [id, now] : ids) RETURN_IF_ERROR(lead(id, now));
    return each("SELECT id, now FROM former_ids",
                [&](const Row& row) { return lead(row[0].text, ours(row[1])); });
  }));
  return shared;
}

absl::Status Store::SaveTimeline(const std::vector<Moment>& timeline) {
  return Transaction([&] {
    for (const auto& [milliseconds, cases, failing, in_triage] : timeline)
      RETURN_IF_ERROR(database_.Execute("REPLACE INTO timeline VALUES (?, ?, ?, ?)",
                                        {milliseconds, cases, failing, in_triage}));
    return absl::OkStatus();
  });
}

}  // namespace warpsmith
