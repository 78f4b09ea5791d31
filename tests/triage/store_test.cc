#include "triage/store.h"

#include "tests/support/support.h"

namespace warpsmith {
namespace {

Failure Wrong(const std::string& statements) {
  return {CaseOf("var x: u32\nload x, in[0]\n" + statements + "\nstore out[0], x"),
          {Verdict::kWrongCode, Stage::kPtxas}};
}

class StoreTest : public ::testing::Test {
 protected:
  QueuedFailure Take(bool even_familiar) {
    return Must(store_->TakeFailure(even_familiar)).value_or(QueuedFailure{});
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), true));
};

TEST_F(StoreTest, AFolderOfVersion1OpensAndGoesOn) {
  ASSERT_EQ(store_->SaveSettings({{"toolchain", "13.0.88"}}), absl::OkStatus());
  ASSERT_EQ(store_->RecordBatch(0, 2, {}, {Wrong("not.b32 x, x"), Wrong("popc.b32 x, x")}),
            absl::OkStatus());
  ASSERT_TRUE(Must(store_->RecordReduced(Take(false), Wrong("not.b32 x, x"), {})));
  store_.reset();
  for (const char* undo : {"ALTER TABLE queue DROP COLUMN toolchain",
                           "ALTER TABLE findings DROP COLUMN toolchain", "PRAGMA user_version = 1"})
    ASSERT_EQ(Must(Database::Open(folder_.path() / "campaign.db", true)).Execute(undo),
              absl::OkStatus());
  for (const bool writable : {false, true}) {
    store_ = Must(Store::Open(folder_.path(), writable));
    EXPECT_EQ(Must(store_->Read()).findings.at(0).toolchain, "13.0.88");
  }
  EXPECT_EQ(Take(false).verdict, "ptxas wrong code");
}

TEST_F(StoreTest, GroupsEqualFormsAndPutsFamiliarFailuresLast) {
  const std::vector failures = {Wrong("shl.b32 x, x, 1"), Wrong("shl.b32 x, x, 2\nnot.b32 x, x"),
                                Wrong("popc.b32 x, x\nbrev.b32 x, x\nnot.b32 x, x")};
  ASSERT_EQ(store_->RecordBatch(0, 64, {{"cases", 64}}, failures), absl::OkStatus());
  EXPECT_TRUE(Must(store_->RecordReduced(Take(false), failures[0], {})));
  EXPECT_TRUE(Take(false).test == failures[2].test);
  EXPECT_EQ(Take(false).id, 0);
  EXPECT_FALSE(Must(store_->RecordReduced(Take(true), Wrong("shl.b32 x, x, 2"), {})));

  const CampaignState state = Must(Must(Store::Open(folder_.path(), false))->Read());
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.findings[0].title, "ptxas wrong code: shl.b32");
  EXPECT_EQ(state.findings[0].hits, 2);
  EXPECT_EQ(state.waiting, 1);
}

TEST_F(StoreTest, AFailureThatWasTakenButNotFinishedIsThereAfterARestart) {
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  ASSERT_EQ(store_->RecordBatch(2, 64, {}, {}), absl::OkStatus());
  EXPECT_NE(Take(false).id, 0);
  store_.reset();
  store_ = Must(Store::Open(folder_.path(), true));
  EXPECT_NE(Take(false).id, 0);
  EXPECT_EQ(Must(store_->FirstUnfinishedBatch(64)), 1);
}

TEST_F(StoreTest, RefusesASecondWriterAndALaterFormat) {
  EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), true)), HasSubstr("another campaign is running"));
  ASSERT_EQ(Must(Database::Open(folder_.path() / "campaign.db", true))
                .Execute("PRAGMA user_version = 99"),
            absl::OkStatus());
  EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), false)), HasSubstr("format version 99"));
}

}  // namespace
}  // namespace warpsmith
