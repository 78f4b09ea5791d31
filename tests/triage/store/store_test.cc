#include "triage/store/store.h"

#include "support/text.h"
#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

Failure Wrong(const std::string& statements) {
  return {CaseOf("var x: u32\nload x, in[0]\n" + statements + "\nstore out[0], x"),
          {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas}};
}

class StoreTest : public ::testing::Test {
 protected:
  QueuedFailure Take(bool even_familiar) {
    return Must(store_->queue().Take({.familiar = even_familiar})).value_or(QueuedFailure{});
  }
  void FileAs(const std::string& id) {
    const Failure failure = Wrong("not.b32 x, x");
    FindingDetails details{Summarize(failure), failure, failure.test};
    Rename(details.finding, id);
    Must(tracker_.RecordByForm(details));
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
  BugTracker tracker_{*store_};
};

TEST_F(StoreTest, UntriedFailuresComeFirstAndFamiliarOnesLast) {
  const std::vector failures = {Wrong("not.b32 x, x"), Wrong("popc.b32 x, x"),
                                Wrong("not.b32 x, x\nnot.b32 x, x")};
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, failures), absl::OkStatus());
  for (const bool familiar : {true, false}) {
    QueuedFailure queued = Take(false);
    queued.familiar = familiar;
    ASSERT_EQ(store_->queue().PutBack(queued), absl::OkStatus());
  }
  EXPECT_TRUE(Take(false).test == failures[2].test);
  EXPECT_TRUE(Take(false).test == failures[1].test);
  EXPECT_EQ(Take(false).id, 0);
  EXPECT_TRUE(Take(true).test == failures[0].test);
}

TEST_F(StoreTest, AVerdictWithManyFailuresDoesNotStarveAnother) {
  Failure crash = Wrong("not.b32 x, x");
  crash.verdict.kind = oracles::Verdict::kCrash;
  const Failure wrong = Wrong("not.b32 x, x\nnot.b32 x, x");
  FileAs("aa");
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {crash, crash, crash, wrong}), absl::OkStatus());
  EXPECT_EQ(Take(false).verdict.name(), "ptxas crash");
  EXPECT_EQ(Take(false).verdict.name(), "ptxas wrong code");
}

TEST_F(StoreTest, AnAuditThatDisagreesMovesTheHitAndAgreesOnceTheTwoAreJoined) {
  const std::string first = FileBug(tracker_, {"not.b32"});
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  ASSERT_EQ(tracker_.RecordAttributed(Take(false), first, true), absl::OkStatus());
  EXPECT_EQ(Must(store_->findings().Find(first)).hits, 2);
  EXPECT_EQ(Must(store_->Read()).waiting, 0);

  const Filing other = FilingOf({"popc.b32"});
  EXPECT_EQ(Must(tracker_.RecordReduced(Take(false), other)).value_or(Finding{}).title,
            other.example.value_or(FindingDetails{}).finding.title);
  const CampaignState state = Must(store_->Read());
  const auto has_one_hit = ::testing::Field(&Finding::hits, 1);
  EXPECT_THAT(state.findings, ::testing::ElementsAre(has_one_hit, has_one_hit));
  EXPECT_EQ(state.total("audits_wrong"), 1);
  EXPECT_EQ(state.total("failures_attributed") + state.total("failures_reduced"), 2);
  FileBug(tracker_, {"not.b32", "popc.b32"});
  EXPECT_EQ(Must(store_->Read()).total("audits_wrong"), 0);
}

TEST_F(StoreTest, AStartOfTwoIdsLeadsToNeither) {
  for (const char* id : {"aa", "ab"}) FileAs(id);
  EXPECT_THAT(ErrorOf(store_->findings().Find("a")), HasSubstr("2 findings have ids"));
  EXPECT_EQ(Must(store_->findings().Find("findings/ab")).id, "ab");
  EXPECT_THAT(ErrorOf(store_->findings().Find("")), HasSubstr("has no finding"));
}

TEST_F(StoreTest, ABetterExampleKeepsWhatWasMarked) {
  const std::string id = FileBug(tracker_, {"not.b32"}, 2);
  ASSERT_EQ(Must(Store::Open(folder_.path(), Store::kAnnotate))
                ->findings()
                .Mark(id, FindingState::kReported, "'; --"),
            absl::OkStatus());
  FileBug(tracker_, {"not.b32"}, 1);
  const Finding finding = Must(store_->findings().Find(id));
  EXPECT_EQ(std::tuple(finding.state, finding.link, finding.hits),
            std::tuple(FindingState::kReported, "'; --", 2));
  EXPECT_EQ(CountOperations(Must(ReadDetails(folder_.path(), finding)).reduced.test.program), 3);
}

TEST_F(StoreTest, AFailureThatWasTakenButNotFinishedIsThereAfterARestart) {
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  ASSERT_EQ(store_->RecordBatch(2, 64, {}, {}), absl::OkStatus());
  EXPECT_NE(Take(false).id, 0);
  store_.reset();
  store_ = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_NE(Take(false).id, 0);
  EXPECT_EQ(Must(store_->progress().FirstUnfinishedBatch(64)), 1);
}

TEST_F(StoreTest, RefusesASecondWriterAndALaterFormat) {
  EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), Store::kRun)),
              HasSubstr("another campaign is running"));
  ASSERT_EQ(Must(Database::Open(folder_.path() / "campaign.db", true))
                .Execute("PRAGMA user_version = 99"),
            absl::OkStatus());
  EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), Store::kRead)), HasSubstr("format version 99"));
}

TEST_F(StoreTest, RefusesTheFormatsThatNoReleaseWrote) {
  for (const int version : {1, 2, 3}) {
    ASSERT_EQ(Must(Database::Open(folder_.path() / "campaign.db", true))
                  .Execute(Cat("PRAGMA user_version = ", version)),
              absl::OkStatus());
    for (const Store::Access access : {Store::kRead, Store::kRun})
      EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), access)), HasSubstr("no release wrote"));
  }
}

TEST_F(StoreTest, CopiesOfAFolderStayAndAreNoFindings) {
  FileAs("aaaaaaaaaa");
  store_.reset();
  const Path findings = folder_.path() / "findings";
  std::filesystem::copy(findings / "aaaaaaaaaa", findings / "bbbbbbbbbb");
  std::filesystem::copy(findings / "aaaaaaaaaa", findings / "my notes");
  std::filesystem::rename(findings / "aaaaaaaaaa", findings / "aaaaaaaaaa.old");
  store_ = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_EQ(EntriesOf(findings).size(), 3);
  EXPECT_EQ(Must(store_->findings().Read()).size(), 1);
  EXPECT_EQ(ReadDetails(folder_.path(), Must(store_->findings().Find("a"))).status(),
            absl::OkStatus());
}

TEST_F(StoreTest, AFailureThatOurToolsFailOnIsTriedThreeTimes) {
  ASSERT_EQ(store_->RecordBatch(0, 1, {}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  int tries = 0;
  for (QueuedFailure taken = Take(true); taken.id != 0 && tries < 9; taken = Take(true), ++tries)
    store_->queue().GiveUp(taken.id);
  EXPECT_EQ(tries, 3);
  EXPECT_EQ(Must(store_->Read()).waiting, 1);
}

}  // namespace
}  // namespace warpsmith::triage
