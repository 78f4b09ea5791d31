#include "triage/store/finding_folder.h"

#include "support/text.h"
#include "tests/testing/folders.h"

namespace warpsmith {
namespace {

class FindingFolder : public ::testing::Test {
 protected:
  Path PathOf(const std::string& id) { return folder_.path() / Must(store_->Find(id)).folder; }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
  Ledger ledger_{*store_};
};

TEST_F(FindingFolder, ABetterExampleLeavesNotesAndGivesWayToAnEdit) {
  const std::string id = FileBug(ledger_, {"not.b32"}, 3);
  const int operations = Must(store_->Find(id)).operations;
  PutFile(PathOf(id) / "notes/monday.txt", "mine");
  FileBug(ledger_, {"not.b32"}, 2);
  EXPECT_EQ(Must(store_->Find(id)).operations, operations - 1);
  EXPECT_EQ(Must(ReadFile(PathOf(id) / "notes/monday.txt")), "mine");

  PutFile(PathOf(id) / "kernel.ptx", "edited");
  const Files example = Must(ReadExample(PathOf(id), id));
  FileBug(ledger_, {"not.b32"}, 1);
  EXPECT_EQ(Must(ReadExample(PathOf(id), id)), example);
  EXPECT_EQ(Must(store_->Find(id)).operations, operations - 1);
  EXPECT_EQ(Must(store_->Find(id)).hits, 3);
}

TEST_F(FindingFolder, OneWithNotesIsNotJoinedAway) {
  FileBug(ledger_, {"popc.b32"});
  const std::string id = FileBug(ledger_, {"brev.b32"});
  PutFile(PathOf(id) / "notes.txt", "mine");
  FileBug(ledger_, {"popc.b32", "brev.b32"});
  EXPECT_EQ(Must(store_->Find(id)).id, id);
  EXPECT_EQ(Must(ReadFile(PathOf(id) / "notes.txt")), "mine");
}

TEST_F(FindingFolder, AFlakyResultThatBecomesAFindingTakesItsNotesAlong) {
  for (const std::string id : {"aa", "bb"}) {
    for (const Verdict::Kind kind : {Verdict::kFlaky, Verdict::kWrongCode}) {
      Failure failure = WrongCodeIn({"not.b32"});
      failure.verdict = {kind, kind == Verdict::kFlaky ? Stage::kNone : Stage::kPtxas};
      Dossier dossier{Summarize(failure), failure, failure.test};
      Rename(dossier.finding, id);
      ASSERT_EQ(store_->RecordReduced({}, {{id}, failure.test, {}, 0, dossier}), absl::OkStatus());
      if (id == "aa" && kind == Verdict::kFlaky) PutFile(PathOf(id) / "notes.txt", "mine");
    }
  }
  for (const char* file : {"flaky/aa/notes.txt", "findings/aa/notes.txt"})
    EXPECT_EQ(Must(ReadFile(folder_.path() / file)), "mine");
  EXPECT_FALSE(Exists(folder_.path() / "flaky/bb"));
}

}  // namespace
}  // namespace warpsmith
