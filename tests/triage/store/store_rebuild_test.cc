#include "fuzz/campaign/status_text.h"
#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

class LostDatabase : public ::testing::TestWithParam<std::string> {
 protected:
  // Two findings, one of them marked and the other joined from two, and failures that wait.
  void SetUp() override {
    const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
    ASSERT_EQ(store->progress().SaveSettings({{"seed", "7"}}), absl::OkStatus());
    BugTracker tracker(*store);
    marked_ = FileBug(tracker, {"not.b32"});
    FileBug(tracker, {"popc.b32"});
    joined_ = FileBug(tracker, {"brev.b32"});
    FileBug(tracker, {"popc.b32", "brev.b32"});
    ASSERT_EQ(
        store->RecordBatch(0, 64, {{"cases", 64}}, std::vector(40, WrongCodeIn({"clz.b32"})), {7}),
        absl::OkStatus());
    ASSERT_EQ(Must(Store::Open(folder_.path(), Store::kAnnotate))
                  ->findings()
                  .Mark(marked_, FindingState::kReported, "a\n\"link"),
              absl::OkStatus());
  }

  void UseVersion4() {
    std::filesystem::remove_all(folder_.path());
    CopyFixture("campaign", folder_.path());
  }

  void Damage() {
    std::string content = Must(ReadFile(database_));
    if (GetParam() == "empty") content.clear();
    if (GetParam() == "overwritten") content.assign(5000, 'x');
    if (GetParam() == "cut") content.resize(content.size() / 2);
    if (GetParam() == "torn") content.replace(content.size() - 4096, 4096, 4096, 'x');
    PutFile(database_, content);
    if (GetParam() == "removed") std::filesystem::remove(database_);
  }

  Json Status(Store::Access access) {
    return Json::parse(fuzz::StatusJson(Must(Must(Store::Open(folder_.path(), access))->Read())));
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  Path database_ = folder_.path() / "campaign.db";
  std::string marked_;
  std::string joined_;
};

TEST_P(LostDatabase, TheFolderIsEnoughToRebuildFrom) {
  const Json whole = Status(Store::kRead);
  const GroupFacts groups = FactsOf(*Must(Store::Open(folder_.path(), Store::kRead)));
  for (const Store::Access access : {Store::kRead, Store::kAnnotate, Store::kRun}) {
    Damage();
    const Snapshot before = SnapshotOf(folder_.path());
    EXPECT_EQ(Status(access), whole);
    if (access == Store::kRead) {
      EXPECT_TRUE(SnapshotOf(folder_.path()) == before);
      // The next round damages a whole one.
      EXPECT_EQ(Status(Store::kRun), whole);
    }
  }
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_FALSE(store->was_rebuilt());
  EXPECT_EQ(FactsOf(*store), groups);
  EXPECT_EQ(Must(store->evidence().ReadVariants(Must(store->findings().Find(joined_)).id)).size(),
            3);
  EXPECT_EQ(Must(store->progress().FirstUnfinishedBatch(64)), 1);
  EXPECT_TRUE(Must(store->queue().Take({})).value_or(QueuedFailure{}).test ==
              WrongCodeIn({"clz.b32"}).test);
  EXPECT_EQ(IsFile(database_.string() + ".damaged"),
            GetParam() != "removed" && GetParam() != "empty");
}

TEST_P(LostDatabase, AFolderOfVersion4LosesNoFinding) {
  UseVersion4();
  const Json whole = Status(Store::kRead);
  Damage();
  const Snapshot before = SnapshotOf(folder_.path() / "findings");
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_EQ(Must(store->findings().Read()).size(), 3);
  for (const Json& entry : whole.at("entries")) {
    const Finding finding = Must(store->findings().Find(entry.at("id")));
    EXPECT_EQ(finding.title, entry.at("title").get<std::string>());
    EXPECT_EQ(ReadDetails(folder_.path(), finding).status(), absl::OkStatus());
  }
  EXPECT_THAT(SnapshotOf(folder_.path() / "findings"), ::testing::IsSupersetOf(before));
}

TEST_P(LostDatabase, AFolderOfVersion4HasItsMarksBackedUpOnceItIsWrittenTo) {
  UseVersion4();
  const Json whole = Status(Store::kAnnotate);
  Damage();
  EXPECT_EQ(Status(Store::kRead), whole);
}

TEST_P(LostDatabase, WithTheEvidenceLostTooAFindingKeepsItsMarkAndHits) {
  Damage();
  std::filesystem::remove_all(folder_.path() / kEvidenceBackups);
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_EQ(Must(store->findings().Find(marked_)).state, FindingState::kReported);
  const std::string id = Must(store->findings().Find(joined_)).id;
  ASSERT_EQ(BugTracker(*store).RecordAttributed({}, id, false), absl::OkStatus());
  EXPECT_EQ(Must(store->findings().Find(joined_)).hits, 4);
}

TEST_P(LostDatabase, AFindingWhoseFolderWasRenamedKeepsItsMark) {
  Damage();
  const Path path = folder_.path() / "findings" / marked_;
  std::filesystem::rename(path, path.string() + ".old");
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_EQ(Must(store->findings().Find("findings/" + marked_ + ".old")).state,
            FindingState::kReported);
}

INSTANTIATE_TEST_SUITE_P(, LostDatabase,
                         ::testing::Values("removed", "empty", "overwritten", "cut", "torn"),
                         [](const auto& damage) { return damage.param; });

TEST(StrangersDatabase, IsRefusedAndLeftAsItIs) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  ASSERT_EQ(Must(Database::Open(folder.path() / "campaign.db", true))
                .Execute("CREATE TABLE donors (name)"),
            absl::OkStatus());
  const Snapshot before = SnapshotOf(folder.path());
  EXPECT_THAT(ErrorOf(Store::Open(folder.path(), Store::kRun)),
              HasSubstr("no campaign's database"));
  EXPECT_TRUE(SnapshotOf(folder.path()) == before);
}

}  // namespace
}  // namespace warpsmith::triage
