// The findings of a store, and their causes.

#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/finding_folder.h"
#include "triage/store/store.h"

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
  ASSIGN_OR_RETURN(const auto former_ids, ReadFormerIds());
  std::set<std::string> led_to;
  for (const auto& [former, now] : former_ids) {
    if (former.starts_with(id)) led_to.insert(now);
  }
  std::erase_if(found, [&](const Finding& finding) {
    return id.empty() ||
           (!finding.id.starts_with(id) && finding.folder != id && !led_to.contains(finding.id));
  });
  if (found.size() == 1) return found[0];
  if (found.empty())
    return BadInput(folder_.string(), " has no finding ", Quoted(id), "; `list` shows the ids");
  return BadInput(found.size(), " findings have ids that start with ", Quoted(id));
}

absl::StatusOr<std::string> Store::FolderOf(const std::string& id) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto rows,
                   database_.Query("SELECT folder FROM findings WHERE id = ?", {id}));
  return rows.empty() ? "" : rows[0][0].text;
}

absl::StatusOr<std::map<std::string, std::string>> Store::ReadFormerIds() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto rows, database_.Query("SELECT id, now FROM former_ids"));
  std::map<std::string, std::string> ids;
  for (const Database::Row& row : rows) ids[row[0].text] = row[1].text;
  return ids;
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
  changed_.insert(cause.id);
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
  changed_.insert(id);
  RETURN_IF_ERROR(database_.Execute("UPDATE causes SET hits = hits + ? WHERE id = ?", {hits, id}));
  return database_.Execute("UPDATE findings SET hits = hits + ? WHERE id = ?", {hits, id});
}

// What a person has said of the finding, and its hits, stay.
absl::Status Store::PutExample(Finding finding, const Files& files) {
  ASSIGN_OR_RETURN(const std::string before, FolderOf(finding.id));
  ASSIGN_OR_RETURN(const std::optional<std::string> folder,
                   PlaceExample(folder_, finding, files, before));
  if (!folder) return absl::OkStatus();
  finding.folder = *folder;
  if (!before.empty() && before != *folder) retired_.push_back(folder_ / before);
  std::erase(retired_, folder_ / *folder);
  return PutFindingRow(finding);
}

absl::Status Store::PutCppCase(const std::string& id, const Files& files) {
  ASSIGN_OR_RETURN(
      const auto lacking,
      database_.Query("SELECT folder FROM findings WHERE id = ? AND NOT from_cpp", {id}));
  if (lacking.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool added, AddCppCase(folder_, lacking[0][0].text, files));
  return database_.Execute("UPDATE findings SET from_cpp = ? WHERE id = ?", {added ? 1 : 0, id});
}

absl::Status Store::PutFindingRow(const Finding& finding) {
  changed_.insert(finding.id);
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

absl::Status Store::CountWrongAudits() {
  return database_.Execute(
      "UPDATE totals SET value = (SELECT count(*) FROM reductions WHERE audit_of != '' AND "
      "audit_of != cause) WHERE name = 'audits_wrong'");
}

absl::StatusOr<bool> Store::Join(const std::string& id, const Cause& both) {
  bool joined = false;
  RETURN_IF_ERROR(Transaction([&] {
    ASSIGN_OR_RETURN(
        const auto gone,
        database_.Query(
            "SELECT folder, hits, from_cpp FROM findings WHERE id = ? AND state = 'new'", {id}));
    joined = !gone.empty() && IsUntouched(folder_ / gone[0][0].text);
    if (!joined) return absl::OkStatus();
    retired_.push_back(folder_ / gone[0][0].text);
    RETURN_IF_ERROR(PutCause(both));
    RETURN_IF_ERROR(AddHits(both.id, gone[0][1].number));
    if (gone[0][2].number != 0) RETURN_IF_ERROR(PutCppCase(both.id, ReadCppCase(retired_.back())));
    ASSIGN_OR_RETURN(const auto linked,
                     database_.Query("SELECT id FROM findings WHERE link = ?", {id}));
    for (const Database::Row& row : linked) changed_.insert(row[0].text);
    for (const char* change :
         {"UPDATE reductions SET cause = ?2 WHERE cause = ?1",
          "UPDATE reductions SET audit_of = ?2 WHERE audit_of = ?1 AND audit_of != ''",
          "UPDATE queue SET audit_of = ?2 WHERE audit_of = ?1",
          ("UPDATE findings SET state = 'new', link = '' WHERE state = 'duplicate' AND link = ?1 "
           "AND id = ?2"),
          "UPDATE findings SET link = ?2 WHERE state = 'duplicate' AND link = ?1",
          "UPDATE former_ids SET now = ?2 WHERE now = ?1",
          "REPLACE INTO former_ids VALUES (?1, ?2)"})
      RETURN_IF_ERROR(database_.Execute(change, {id, both.id}));
    RETURN_IF_ERROR(CountWrongAudits());
    RETURN_IF_ERROR(database_.Execute("DELETE FROM causes WHERE id = ?", {id}));
    return database_.Execute("DELETE FROM findings WHERE id = ?", {id});
  }));
  return joined;
}

absl::Status Store::RecordByForm(const Dossier& dossier) {
  const std::string& id = dossier.finding.id;
  return Transaction([&] {
    ASSIGN_OR_RETURN(const std::string folder, FolderOf(id));
    if (folder.empty()) {
      ASSIGN_OR_RETURN(const Files files, FilesOf(dossier));
      RETURN_IF_ERROR(PutExample(dossier.finding, files));
    }
    RETURN_IF_ERROR(Add({{"failures_reduced", 1}}));
    return AddHits(id, 1);
  });
}

absl::Status Store::Mark(const std::string& id, const std::string& state, const std::string& link) {
  return Transaction([&] {
    changed_.insert(id);
    return database_.Execute("UPDATE findings SET state = ?, link = ? WHERE id = ?",
                             {state, link, id});
  });
}

absl::Status Store::SaveVersions(const Finding& finding,
                                 const std::vector<VersionResult>& versions) {
  const Bisection found = Bisect(versions);
  return Transaction([&] {
    changed_.insert(finding.id);
    RETURN_IF_ERROR(WriteVersions(folder_ / finding.folder, versions));
    return database_.Execute("UPDATE findings SET first_bad = ?, first_fixed = ? WHERE id = ?",
                             {found.first_bad, found.first_fixed, finding.id});
  });
}

}  // namespace warpsmith
