#include "tests/testing/folders.h"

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
  triage::PatternNode node{ops[0]};
  for (const std::string& op : ops) node.AddForm(op, {});
  return {.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas},
          .patterns = {{{node}, {}, triage::Workaround::kHideResult}}};
}

triage::Filing FilingOf(const std::vector<std::string>& ops, size_t length) {
  const triage::Failure failure = WrongCodeIn(std::vector(length, ops[0]));
  return {failure.test, CauseNeeding(ops), 0,
          triage::FindingDetails{Summarize(failure), failure, failure.test}};
}

std::string FileBug(triage::BugTracker& tracker, const std::vector<std::string>& ops,
                    size_t length) {
  return Must(tracker.RecordReduced({}, CauseNeeding(ops), FilingOf(ops, length)))
      .value_or(triage::Finding{})
      .id;
}

GroupFacts FactsOf(const triage::Grouping& grouping) {
  GroupFacts facts;
  for (const auto& [number, group] : grouping.groups())
    facts.emplace_back(*group.cause, group.hits, group.former_ids);
  return facts;
}

GroupFacts FactsOf(triage::Store& store) {
  return FactsOf(triage::GroupEvidence(Must(store.evidence().Read())));
}

void CopyFixture(const std::string& name, const Path& to) {
  std::filesystem::copy(Path(WARPSMITH_TEST_DATA) / "formats/1.0.0" / name, to,
                        std::filesystem::copy_options::recursive);
}

}  // namespace warpsmith
