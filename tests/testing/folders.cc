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

Failure WrongCodeIn(const std::vector<std::string>& ops) {
  std::string body = "var x: s32\nload x, in[0]\n";
  for (const std::string& op : ops) Append(body, op, " x, x\n");
  Case test = CaseOf(body + "store out[0], x");
  test.build.route = Route::kPtx;
  return {test, {Verdict::kWrongCode, Stage::kPtxas}};
}

std::string FileBug(Ledger& ledger, const std::vector<std::string>& ops, size_t length) {
  PatternNode node{ops[0]};
  for (const std::string& op : ops) node.AddForm(op, {});
  const Failure failure = WrongCodeIn(std::vector(length, ops[0]));
  const Filing filing{
      .reduced = failure.test,
      .evidence = {"", "", failure.verdict.name(), {{{node}, {}, Workaround::kHideResult}}},
      .example = Dossier{Summarize(failure), failure, failure.test}};
  return Must(ledger.RecordReduced({}, filing.evidence, filing)).value_or(Finding{}).id;
}

void MakeVersion4(const Path& campaign) {
  for (const auto& [path, content] : SnapshotOf(campaign)) {
    if (path.extension() == ".backup" || path.filename() == ".warpsmith-finding")
      std::filesystem::remove_all(campaign / path);
  }
  Database database = Must(Database::Open(campaign / "campaign.db", true));
  for (const char* sql : {"DROP INDEX former_ids_by_now", "DROP INDEX findings_by_link",
                          "DROP INDEX audits", "DROP INDEX variants", "PRAGMA user_version = 4"})
    ASSERT_EQ(database.Execute(sql), absl::OkStatus());
}

}  // namespace warpsmith
