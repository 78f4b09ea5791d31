#include "triage/store/finding_table.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/finding_folder.h"

namespace warpsmith::triage {

absl::StatusOr<std::vector<Finding>> FindingTable::Select(const std::string& which,
                                                          const Database::Parameters& parameters) {
  ASSIGN_OR_RETURN(
      const auto rows,
      storage_.Query(Cat("SELECT ", kFindingColumns, " FROM findings ", which), parameters));
  std::vector<Finding> findings;
  findings.reserve(rows.size());
  for (const Database::Row& row : rows) {
    const absl::StatusOr<oracles::VerdictClass> verdict = oracles::VerdictClass::Parse(row[1].text);
    const absl::StatusOr<FindingState> state = ParseState(row[9].text);
    if (!verdict.ok() || !state.ok())
      return WithContext(verdict.ok() ? state.status() : verdict.status(),
                         Cat(storage_.folder().string(), ": finding ", row[0].text));
    findings.push_back({row[0].text, *verdict, row[2].text, row[3].text, row[4].text, row[5].text,
                        static_cast<int>(row[6].number), row[7].number, row[8].text, *state,
                        row[10].text, row[11].number, row[12].number != 0, row[13].text,
                        row[14].text});
    Finding& finding = findings.back();
    ASSIGN_OR_RETURN(finding.confirmation, ParseConfirmation(row[16].text));
    finding.fails_on = absl::StrSplit(row[17].text, ' ', absl::SkipEmpty());
    finding.known_as = row[18].text;
    if (!row[15].text.empty()) {
      ASSIGN_OR_RETURN(finding.shown_by, ParseShownBy(row[15].text));
      continue;
    }
    // Release 1.0.0 named its GPU only in finding.json.
    const absl::StatusOr<Finding> old = ReadFinding(storage_.folder(), finding.folder);
    finding.shown_by = old.ok() ? old->shown_by : ShownByOfOldRecord(finding.verdict, false);
  }
  return findings;
}

absl::Status FindingTable::AddSources(std::span<Finding> findings) {
  ASSIGN_OR_RETURN(const auto rows,
                   storage_.Query("SELECT DISTINCT coalesce(now, id), source FROM evidence LEFT "
                                  "JOIN former_ids USING (id) WHERE source != '' ORDER BY source"));
  std::map<std::string, std::vector<std::string>> sources;
  for (const Database::Row& row : rows) sources[row[0].text].push_back(row[1].text);
  for (Finding& finding : findings) finding.sources = std::move(sources[finding.id]);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Finding>> FindingTable::Read() {
  ASSIGN_OR_RETURN(std::vector<Finding> findings, Select("", {}));
  Rank(findings);
  RETURN_IF_ERROR(AddSources(findings));
  return findings;
}

absl::StatusOr<std::optional<Finding>> FindingTable::Get(const std::string& id) {
  ASSIGN_OR_RETURN(const std::vector<Finding> found, Select("WHERE id = ?", {id}));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

absl::StatusOr<Finding> FindingTable::Find(const std::string& id) {
  ASSIGN_OR_RETURN(std::vector<Finding> found,
                   Select("WHERE ?1 != '' AND (instr(id, ?1) = 1 OR folder = ?1)", {id}));
  if (found.empty()) {
    ASSIGN_OR_RETURN(
        found,
        Select("WHERE ?1 != '' AND id IN (SELECT now FROM former_ids WHERE instr(id, ?1) = 1)",
               {id}));
  }
  RETURN_IF_ERROR(AddSources(found));
  if (found.size() == 1) return found[0];
  if (found.size() > 1)
    return BadInput(found.size(), " findings have ids that start with ", Quoted(id));
  return BadInput(storage_.folder().string(), " has no finding ", Quoted(id),
                  "; `list` shows the ids");
}

absl::StatusOr<std::map<std::string, std::string>> FindingTable::ReadFormerIds() {
  ASSIGN_OR_RETURN(const auto rows, storage_.Query("SELECT id, now FROM former_ids"));
  std::map<std::string, std::string> ids;
  for (const Database::Row& row : rows) ids[row[0].text] = row[1].text;
  return ids;
}

absl::Status FindingTable::Mark(const std::string& id, FindingState state,
                                const std::string& link) {
  return storage_.Transaction([&] {
    storage_.BackUpFinding(id);
    ASSIGN_OR_RETURN(
        const auto marked,
        storage_.Query("UPDATE findings SET state = ?, link = ? WHERE id = ? RETURNING id",
                       {Name(state), link, id}));
    // A running campaign may have joined it to another since the caller looked it up.
    return Require(!marked.empty(), Cat(id, " is no longer a finding of its own; mark it again"));
  });
}

absl::Status FindingTable::SaveVersions(const Finding& finding,
                                        const std::vector<VersionResult>& versions) {
  const Bisection found = Bisect(versions);
  return storage_.Transaction([&] {
    storage_.BackUpFinding(finding.id);
    RETURN_IF_ERROR(WriteVersions(storage_.folder() / finding.folder, versions));
    return storage_.Execute("UPDATE findings SET first_bad = ?, first_fixed = ? WHERE id = ?",
                            {found.first_bad, found.first_fixed, finding.id});
  });
}

absl::Status FindingTable::SaveConfirmation(const FindingDetails& details) {
  return storage_.Transaction([&] {
    Finding finding = details.finding;
    const Path folder = storage_.folder() / finding.folder;
    // A running campaign may have given it another example since the caller read it.
    ASSIGN_OR_RETURN(const std::optional<Finding> old, Get(finding.id));
    if (!old || old->folder != finding.folder || old->operations != finding.operations)
      return absl::OkStatus();
    ASSIGN_OR_RETURN(Files files, ReadExample(folder, finding.id));
    ASSIGN_OR_RETURN(Json json, ReadFindingJson(folder));
    PutConfirmation(details, json);
    files["finding.json"] = Dump(json) + "\n";
    files["summary.txt"] = SummaryOf(details);
    Rename(finding, finding.id);
    RETURN_IF_ERROR(PutExample(finding, files));
    ASSIGN_OR_RETURN(const std::optional<Finding> now, Get(finding.id));
    if (now && now->confirmation == finding.confirmation) return absl::OkStatus();
    // A person has changed the example, so only these keys change, as with SaveVersions.
    RETURN_IF_ERROR(ReplaceFile(folder / "finding.json", files["finding.json"]));
    return PutRow(details.finding);
  });
}

absl::Status FindingTable::PutExample(Finding finding, const Files& files) {
  ASSIGN_OR_RETURN(const std::optional<Finding> old, Get(finding.id));
  ASSIGN_OR_RETURN(const std::optional<std::string> folder,
                   PlaceExample(storage_.folder(), finding, files, old ? old->folder : ""));
  if (!folder) return absl::OkStatus();
  finding.folder = *folder;
  if (old && old->folder != *folder) storage_.Retire(old->folder);
  return PutRow(finding);
}

absl::Status FindingTable::PutCppCase(const std::string& id, const Files& files) {
  ASSIGN_OR_RETURN(const std::optional<Finding> finding, Get(id));
  if (!finding || finding->from_cpp) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool added, AddCppCase(storage_.folder(), finding->folder, files));
  return storage_.Execute("UPDATE findings SET from_cpp = ? WHERE id = ?", {added ? 1 : 0, id});
}

absl::Status FindingTable::SetFirstSeen(const std::string& id, int64_t milliseconds) {
  return storage_.Execute("UPDATE findings SET first_milliseconds = ? WHERE id = ?",
                          {milliseconds, id});
}

absl::Status FindingTable::PutRow(const Finding& finding) {
  storage_.BackUpFinding(finding.id);
  return storage_.Execute(
      "INSERT INTO findings (id, verdict, title, form, build, folder, operations, toolchain,"
      " first_bad, first_fixed, shown_by, confirmation, fails_on, hits, first_milliseconds)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, 1,"
      " coalesce((SELECT value FROM totals WHERE name = 'milliseconds'), 0))"
      " ON CONFLICT (id) DO UPDATE SET verdict = ?2, title = ?3, form = ?4, build = ?5,"
      " folder = ?6, operations = ?7, toolchain = ?8, first_bad = ?9, first_fixed = ?10,"
      " shown_by = ?11, confirmation = ?12, fails_on = ?13",
      {finding.id, finding.verdict.name(), finding.title, finding.form, finding.build,
       finding.folder, finding.operations, finding.toolchain, finding.first_bad,
       finding.first_fixed, Name(finding.shown_by), Name(finding.confirmation),
       absl::StrJoin(finding.fails_on, " ")});
}

bool FindingTable::IsTouched(const std::string& id) {
  const absl::StatusOr<std::optional<Finding>> found = Get(id);
  if (!found.ok()) return true;
  const std::optional<Finding>& finding = *found;
  return finding && (finding->state != FindingState::kNew ||
                     !IsUntouched(storage_.folder() / finding->folder));
}

absl::Status FindingTable::CopyHits(const BugGroup& group) {
  const Cause& cause = *group.cause;
  storage_.BackUpFinding(cause.id);
  if (!cause.origin.empty())
    RETURN_IF_ERROR(storage_.Execute("REPLACE INTO known_bugs VALUES (?, ?, ?, ?)",
                                     {cause.id, cause.title, cause.origin, group.hits}));
  return storage_.Execute("UPDATE findings SET hits = ? WHERE id = ?", {group.hits, cause.id});
}

absl::Status FindingTable::SetKnownAs(const std::string& id, const std::string& name) {
  // A run that is not given the same corpus or campaign takes no name away.
  if (name.empty()) return absl::OkStatus();
  storage_.BackUpFinding(id);
  return storage_.Execute("UPDATE findings SET known_as = ? WHERE id = ?", {name, id});
}

absl::Status FindingTable::Unredirect(const std::string& id) {
  return storage_.Execute("DELETE FROM former_ids WHERE id = ?", {id});
}

absl::Status FindingTable::Redirect(const std::string& former, const std::string& id) {
  storage_.BackUpFinding(id);
  RETURN_IF_ERROR(storage_.Execute(
      "INSERT INTO former_ids VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET now = ?2"
      " WHERE now != ?2",
      {former, id}));
  ASSIGN_OR_RETURN(const std::optional<Finding> gone, Get(former));
  if (!gone) return absl::OkStatus();
  storage_.Retire(gone->folder);
  if (gone->from_cpp)
    RETURN_IF_ERROR(PutCppCase(id, ReadCppCase(storage_.folder() / gone->folder)));
  ASSIGN_OR_RETURN(const std::vector<Finding> linked, Select("WHERE link = ?", {former}));
  for (const Finding& one : linked) {
    if (one.state != FindingState::kDuplicate) continue;
    RETURN_IF_ERROR(one.id == id ? Mark(id, FindingState::kNew, "") : Mark(one.id, one.state, id));
  }
  return storage_.Execute("DELETE FROM findings WHERE id = ?", {former});
}

absl::Status FindingTable::RecoverFolder(const std::string& folder) {
  const Path& campaign = storage_.folder();
  const std::string id = Path(folder).stem();
  ASSIGN_OR_RETURN(const auto joined,
                   storage_.Query("SELECT 1 FROM former_ids WHERE id = ?", {id}));
  ASSIGN_OR_RETURN(const std::optional<Finding> recorded, Get(id));
  if (!joined.empty() || (recorded && Exists(campaign / recorded->folder))) return absl::OkStatus();
  // A person's copy of a folder has a backup too, but that names the original.
  const Backup backup = Backup::OfFinding(campaign / folder, id);
  if (!recorded && backup.Read().value_or("").find(Cat("\"", folder, "\"")) != std::string::npos)
    return storage_.Restore(backup);
  const absl::StatusOr<Finding> finding = ReadFinding(campaign, folder);
  if (!finding.ok()) return absl::OkStatus();
  // It may be there under another name, as ID.old, and then keeps its mark and its hits.
  if (recorded)
    return storage_.Execute("UPDATE findings SET folder = ? WHERE id = ?", {folder, id});
  RETURN_IF_ERROR(storage_.Restore(backup));
  RETURN_IF_ERROR(PutRow(*finding));
  return storage_.Execute("UPDATE findings SET from_cpp = ? WHERE id = ?",
                          {finding->from_cpp ? 1 : 0, id});
}

absl::Status FindingTable::Recover() {
  for (const char* group : kFindingGroups) {
    for (const Path& entry : EntriesOf(storage_.folder() / group))
      RETURN_IF_ERROR(RecoverFolder(Path(group) / entry.filename()));
  }
  return storage_.Execute("DELETE FROM former_ids WHERE id IN (SELECT id FROM findings)");
}

}  // namespace warpsmith::triage
