// The findings of a store, and their causes.

#include "ir/status_macros.h"
#include "ir/text.h"
#include "triage/store.h"

namespace warpsmith {

absl::StatusOr<std::vector<Finding>> Store::ReadFindings() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query(
          "SELECT id, verdict, title, form, build, folder, operations, is_finding, hits,"
          " coalesce(nullif(toolchain, ''),"
          " (SELECT value FROM settings WHERE name = 'toolchain')), state, link,"
          " first_milliseconds, from_cpp, first_bad, first_fixed FROM findings"));
  std::vector<Finding> findings;
  findings.reserve(rows.size());
  for (const Database::Row& row : rows) {
    RETURN_IF_ERROR(WithContext(Verdict::FromName(row[1].text).status(),
                                Cat(folder_.string(), ": finding ", row[0].text)));
    findings.push_back({row[0].text, row[1].text, row[2].text, row[3].text, row[4].text,
                        row[5].text, static_cast<int>(row[6].number), row[7].number != 0,
                        row[8].number, row[9].text, row[10].text, row[11].text, row[12].number,
                        row[13].number != 0, row[14].text, row[15].text});
  }
  Rank(findings);
  return findings;
}

absl::StatusOr<Finding> Store::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(std::vector<Finding> found, ReadFindings());
  ASSIGN_OR_RETURN(const auto former, database_.Query("SELECT id, now FROM former_ids"));
  std::erase_if(found, [&](const Finding& finding) {
    const auto led_here = [&](const Database::Row& row) {
      return row[0].text.starts_with(id) && row[1].text == finding.id;
    };
    return id.empty() || (!finding.id.starts_with(id) && finding.folder != id &&
                          std::ranges::none_of(former, led_here));
  });
  if (found.size() == 1) return found[0];
  if (found.empty())
    return BadInput(folder_.string(), " has no finding ", Quoted(id), "; `list` shows the ids");
  return BadInput(found.size(), " findings have ids that start with ", Quoted(id));
}

absl::StatusOr<std::vector<std::pair<Cause, int64_t>>> Store::ReadCauses() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto rows,
                   database_.Query("SELECT cause, hits FROM causes ORDER BY rowid"));
  std::vector<std::pair<Cause, int64_t>> causes;
  for (const Database::Row& row : rows) {
    absl::StatusOr<Cause> cause = ParseCause(row[0].text);
    RETURN_IF_ERROR(WithContext(cause.status(), folder_.string()));
    causes.emplace_back(*std::move(cause), row[1].number);
  }
  return causes;
}

absl::StatusOr<std::vector<std::string>> Store::ReadVariants(const std::string& id) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query("SELECT ws FROM reductions WHERE cause = ? AND ws != '' ORDER BY rowid",
                      {id}));
  std::vector<std::string> variants;
  variants.reserve(rows.size());
  for (const Database::Row& row : rows) variants.push_back(row[0].text);
  return variants;
}

absl::Status Store::PutCause(const Cause& cause) {
  return database_.Execute(
      "INSERT INTO causes VALUES (?1, ?2, ?3, 0, ?4)"
      " ON CONFLICT (id) DO UPDATE SET title = ?2, cause = ?4",
      {cause.id, cause.title, cause.origin, PrintCause(cause)});
}

absl::Status Store::SaveCause(const Cause& cause, int64_t hits) {
  return Transaction([&] {
    RETURN_IF_ERROR(PutCause(cause));
    return database_.Execute("UPDATE causes SET hits = ? WHERE id = ?", {hits, cause.id});
  });
}

absl::Status Store::AddHits(const std::string& id, int64_t hits) {
  RETURN_IF_ERROR(database_.Execute("UPDATE causes SET hits = hits + ? WHERE id = ?", {hits, id}));
  return database_.Execute("UPDATE findings SET hits = hits + ? WHERE id = ?", {hits, id});
}

// What a person has said of the finding, and its hits, stay.
absl::Status Store::PutFinding(const Dossier& dossier) {
  const Finding& finding = dossier.finding;
  ASSIGN_OR_RETURN(const auto old,
                   database_.Query("SELECT folder FROM findings WHERE id = ?", {finding.id}));
  RETURN_IF_ERROR(WriteDossier(folder_, dossier, old.empty() ? "" : old[0][0].text));
  return PutFindingRow(finding);
}

absl::Status Store::PutFindingRow(const Finding& finding) {
  return database_.Execute(
      "INSERT INTO findings (id, verdict, title, form, build, folder, operations, is_finding,"
      " toolchain, first_bad, first_fixed, hits, first_milliseconds)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, 0,"
      " coalesce((SELECT value FROM totals WHERE name = 'milliseconds'), 0))"
      " ON CONFLICT (id) DO UPDATE SET verdict = ?2, title = ?3, form = ?4, build = ?5,"
      " folder = ?6, operations = ?7, is_finding = ?8, toolchain = ?9, first_bad = ?10,"
      " first_fixed = ?11",
      {finding.id, finding.verdict, finding.title, finding.form, finding.build, finding.folder,
       finding.operations, finding.is_finding ? 1 : 0, finding.toolchain, finding.first_bad,
       finding.first_fixed});
}

absl::StatusOr<bool> Store::Join(const std::string& id, const Cause& both) {
  std::vector<Database::Row> gone;
  RETURN_IF_ERROR(Transaction([&] {
    ASSIGN_OR_RETURN(
        gone,
        database_.Query(
            "SELECT folder, hits, from_cpp FROM findings WHERE id = ? AND state = 'new'", {id}));
    if (gone.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(PutCause(both));
    RETURN_IF_ERROR(AddHits(both.id, gone[0][1].number));
    ASSIGN_OR_RETURN(
        const auto lacking,
        database_.Query("SELECT folder FROM findings WHERE id = ? AND NOT from_cpp", {both.id}));
    if (gone[0][2].number != 0 && !lacking.empty()) {
      RETURN_IF_ERROR(CopyCppCase(folder_ / gone[0][0].text, folder_ / lacking[0][0].text));
      RETURN_IF_ERROR(
          database_.Execute("UPDATE findings SET from_cpp = 1 WHERE id = ?", {both.id}));
    }
    for (const char* change :
         {"UPDATE reductions SET cause = ?2 WHERE cause = ?1",
          "UPDATE reductions SET audit_of = ?2 WHERE audit_of = ?1",
          "UPDATE queue SET audit_of = ?2 WHERE audit_of = ?1",
          "UPDATE findings SET link = ?2 WHERE state = 'duplicate' AND link = ?1",
          "UPDATE former_ids SET now = ?2 WHERE now = ?1",
          "REPLACE INTO former_ids VALUES (?1, ?2)"})
      RETURN_IF_ERROR(database_.Execute(change, {id, both.id}));
    RETURN_IF_ERROR(database_.Execute(
        "UPDATE findings SET state = 'new', link = '' WHERE state = 'duplicate' AND link = id"));
    RETURN_IF_ERROR(
        database_.Execute("UPDATE totals SET value = (SELECT count(*) FROM reductions WHERE "
                          "audit_of NOT IN ('', cause)) WHERE name = 'audits_wrong'"));
    RETURN_IF_ERROR(database_.Execute("DELETE FROM causes WHERE id = ?", {id}));
    return database_.Execute("DELETE FROM findings WHERE id = ?", {id});
  }));
  std::error_code ignored;
  if (!gone.empty()) std::filesystem::remove_all(folder_ / gone[0][0].text, ignored);
  return !gone.empty();
}

absl::Status Store::RecordByForm(const Dossier& dossier) {
  const std::string& id = dossier.finding.id;
  return Transaction([&] {
    ASSIGN_OR_RETURN(const auto known,
                     database_.Query("SELECT 1 FROM findings WHERE id = ?", {id}));
    if (known.empty()) RETURN_IF_ERROR(PutFinding(dossier));
    RETURN_IF_ERROR(Add({{"failures_reduced", 1}}));
    return AddHits(id, 1);
  });
}

absl::Status Store::Mark(const std::string& id, const std::string& state, const std::string& link) {
  return Transaction([&] {
    return database_.Execute("UPDATE findings SET state = ?, link = ? WHERE id = ?",
                             {state, link, id});
  });
}

absl::Status Store::SaveVersions(const Finding& finding,
                                 const std::vector<VersionResult>& versions) {
  const Bisection found = Bisect(versions);
  return Transaction([&] {
    RETURN_IF_ERROR(WriteVersions(folder_ / finding.folder, versions));
    return database_.Execute("UPDATE findings SET first_bad = ?, first_fixed = ? WHERE id = ?",
                             {found.first_bad, found.first_fixed, finding.id});
  });
}

}  // namespace warpsmith
