#include "triage/store/finding_folder.h"

#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

class FindingFolder : public ::testing::Test {
 protected:
  Path PathOf(const std::string& id) {
    return folder_.path() / Must(store_->findings().Find(id)).folder;
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
  BugTracker tracker_{*store_};
};

TEST_F(FindingFolder, ABetterExampleLeavesNotesAndGivesWayToAnEdit) {
  const std::string id = FileBug(tracker_, {"not.b32"}, 3);
  const int operations = Must(store_->findings().Find(id)).operations;
  PutFile(PathOf(id) / "notes/monday.txt", "mine");
  FileBug(tracker_, {"not.b32"}, 2);
  EXPECT_EQ(Must(store_->findings().Find(id)).operations, operations - 1);
  EXPECT_EQ(Must(ReadFile(PathOf(id) / "notes/monday.txt")), "mine");

  PutFile(PathOf(id) / "kernel.ptx", "edited");
  const Files example = Must(ReadExample(PathOf(id), id));
  FileBug(tracker_, {"not.b32"}, 1);
  EXPECT_EQ(Must(ReadExample(PathOf(id), id)), example);
  EXPECT_EQ(Must(store_->findings().Find(id)).operations, operations - 1);
  EXPECT_EQ(Must(store_->findings().Find(id)).hits, 3);
}

TEST_F(FindingFolder, OneWithNotesIsNotJoinedAway) {
  FileBug(tracker_, {"popc.b32"});
  const std::string id = FileBug(tracker_, {"brev.b32"});
  PutFile(PathOf(id) / "notes.txt", "mine");
  FileBug(tracker_, {"popc.b32", "brev.b32"});
  EXPECT_EQ(Must(store_->findings().Find(id)).id, id);
  EXPECT_EQ(Must(ReadFile(PathOf(id) / "notes.txt")), "mine");
}

TEST_F(FindingFolder, AFlakyResultThatBecomesAFindingTakesItsNotesAlong) {
  for (const std::string op : {"not.b32", "popc.b32"}) {
    Filing flaky = FilingOf({op});
    flaky.cause.verdict = {oracles::Verdict::kFlaky};
    Failure failure = WrongCodeIn({op});
    failure.verdict = {oracles::Verdict::kFlaky};
    flaky.example = FindingDetails{Summarize(failure), failure, failure.test};
    const std::string id = Must(tracker_.RecordReduced({}, flaky)).value_or(Finding{}).id;
    const Path before = folder_.path() / "flaky" / id;
    ASSERT_EQ(PathOf(id), before);
    const bool has_notes = op == "not.b32";
    if (has_notes) PutFile(before / "notes.txt", "mine");
    EXPECT_EQ(FileBug(tracker_, {op}), "");
    EXPECT_EQ(PathOf(id), folder_.path() / "findings" / id);
    EXPECT_EQ(Exists(before), has_notes);
    for (const Path& folder : {before, PathOf(id)})
      EXPECT_EQ(ReadFile(folder / "notes.txt").value_or(""), has_notes ? "mine" : "");
  }
}

}  // namespace
}  // namespace warpsmith::triage
