#include "fuzz/campaign/status_text.h"
#include "support/text.h"
#include "tests/testing/folders.h"

namespace warpsmith {
namespace {

class LostDatabase : public ::testing::TestWithParam<std::string> {
 protected:
  // Two findings, one of them marked and the other joined from two, and failures that wait.
  void SetUp() override {
    const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
    ASSERT_EQ(store->SaveSettings({{"seed", "7"}}), absl::OkStatus());
    Ledger ledger(*store);
    marked_ = FileBug(ledger, {"not.b32"});
    FileBug(ledger, {"popc.b32"});
    joined_ = FileBug(ledger, {"brev.b32"});
    FileBug(ledger, {"popc.b32", "brev.b32"});
    ASSERT_EQ(
        store->RecordBatch(0, 64, {{"cases", 64}}, std::vector(40, WrongCodeIn({"clz.b32"})), {7}),
        absl::OkStatus());
    ASSERT_EQ(
        Must(Store::Open(folder_.path(), Store::kAnnotate))->Mark(marked_, "reported", "a\n\"link"),
        absl::OkStatus());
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
    return Json::parse(StatusJson(Must(Must(Store::Open(folder_.path(), access))->Read())));
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  Path database_ = folder_.path() / "campaign.db";
  std::string marked_;
  std::string joined_;
};

TEST_P(LostDatabase, TheFolderIsEnoughToRebuildFrom) {
  const Json whole = Status(Store::kRead);
  const auto causes = Must(Must(Store::Open(folder_.path(), Store::kRead))->ReadCauses());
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
  EXPECT_THAT(Must(store->ReadCauses()), ::testing::UnorderedElementsAreArray(causes));
  EXPECT_EQ(Must(store->ReadVariants(Must(store->Find(joined_)).id)).size(), 3);
  EXPECT_EQ(Must(store->FirstUnfinishedBatch(64)), 1);
  EXPECT_TRUE(Must(store->TakeFailure({})).value_or(QueuedFailure{}).test ==
              WrongCodeIn({"clz.b32"}).test);
  EXPECT_EQ(IsFile(database_.string() + ".damaged"),
            GetParam() != "removed" && GetParam() != "empty");
}

TEST_P(LostDatabase, AFolderOfVersion4LosesNoFinding) {
  const Json whole = Status(Store::kRead);
  MakeVersion4(folder_.path());
  EXPECT_EQ(Status(Store::kRead), whole);
  Damage();
  const Snapshot before = SnapshotOf(folder_.path() / "findings");
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_EQ(Must(store->ReadFindings()).size(), 2);
  for (const Json& entry : whole.at("entries")) {
    const Finding finding = Must(store->Find(entry.at("id")));
    EXPECT_EQ(finding.title, entry.at("title").get<std::string>());
    EXPECT_EQ(ReadDossier(folder_.path(), finding).status(), absl::OkStatus());
  }
  EXPECT_THAT(SnapshotOf(folder_.path() / "findings"), ::testing::IsSupersetOf(before));
}

TEST_P(LostDatabase, AFolderOfVersion4HasItsMarksBackedUpOnceItIsWrittenTo) {
  MakeVersion4(folder_.path());
  const Json whole = Status(Store::kAnnotate);
  Damage();
  EXPECT_EQ(Status(Store::kRead), whole);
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
}  // namespace warpsmith
