#include "tests/testing/folders.h"

#include "absl/strings/str_join.h"
#include "ir/ws/ws_format.h"
#include "support/text.h"

namespace warpsmith {

Snapshot SnapshotOf(const Path& folder) {
  Snapshot snapshot;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    std::string& content = snapshot[entry.path().lexically_relative(folder)];
    if (entry.is_symlink()) {
      content = "link to " + std::filesystem::read_symlink(entry).string();
    } else {
      content = entry.is_directory() ? "folder" : Must(ReadFile(entry));
    }
  }
  return snapshot;
}

void PutFile(const Path& path, const std::string& content) {
  ASSERT_EQ(MakeFolders(path.parent_path()), absl::OkStatus());
  ASSERT_EQ(WriteFile(path, content), absl::OkStatus());
}

triage::Failure WrongCodeIn(const std::vector<std::string>& ops) {
  std::string body = "var x: s32\nload x, in[0]\n";
  for (const std::string& op : ops) Append(body, op, " x, x\n");
  ir::Case test = CaseOf(body + "store out[0], x");
  test.build.language = &ir::kPtxLanguage;
  return {test, {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas}};
}

triage::Cause CauseNeeding(const std::vector<std::string>& ops) {
  return {.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas},
          .signature = {{ops[0]}},
          .patterns = {{{{ops[0]}}, {}, triage::Workaround::kHideResult}},
          .toolchains = {{"13.0.88", true}},
          .fault_sites = {ops.begin(), ops.end()}};
}

triage::Filing FilingOf(const std::vector<std::string>& ops, size_t length) {
  const triage::Failure failure = WrongCodeIn(std::vector(length, ops[0]));
  return {triage::IdOf(absl::StrJoin(ops, " ")), CauseNeeding(ops), PrintCase(failure.test), 0,
          triage::FindingDetails{Summarize(failure), failure, failure.test}};
}

std::string FileBug(triage::BugTracker& tracker, const std::vector<std::string>& ops,
                    size_t length) {
  return Must(tracker.RecordReduced({}, FilingOf(ops, length))).value_or(triage::Finding{}).id;
}

GroupFacts FactsOf(const triage::Grouping& grouping) {
  GroupFacts facts;
  for (const auto& [id, group] : grouping.groups())
    facts.emplace_back(*group.cause, group.hits, group.former_ids);
  return facts;
}

GroupFacts FactsOf(triage::Store& store) {
  std::set<std::string> listed;
  for (const triage::Finding& finding : Must(store.findings().Read())) listed.insert(finding.id);
  triage::Grouping grouping(Must(store.evidence().Read()), listed);
  for (const std::string& id : listed) {
    if (grouping.Find(id)->id() != id) grouping.KeepApart(id);
  }
  return FactsOf(grouping);
}

void CopyFixture(const std::string& name, const Path& to) {
  std::filesystem::copy(Path(WARPSMITH_TEST_DATA) / "formats/1.0.0" / name, to,
                        std::filesystem::copy_options::recursive);
}

}  // namespace warpsmith
