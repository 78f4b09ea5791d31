#include "triage/store/bug_tracker.h"

#include "support/random.h"
#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

class BugTrackerTest : public ::testing::Test {
 protected:
  // Files a bug that needs one of `ops`, and gives its id if it is new.
  std::string File(const std::vector<std::string>& ops, bool from_cpp = false) {
    Filing filing = FilingOf(ops);
    if (from_cpp) filing.from_cpp = WrongCodeIn(ops).test;
    return Must(tracker_.RecordReduced({}, filing)).value_or(Finding{}).id;
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
  BugTracker tracker_{*store_};
};

TEST_F(BugTrackerTest, AVariantOfTwoEntriesJoinsThemAndBothIdsStillLeadThere) {
  const std::string older = File({"popc.b32"});
  const std::string newer = File({"brev.b32"}, true);
  ASSERT_EQ(Must(store_->findings().Read()).size(), 2);
  EXPECT_EQ(File({"popc.b32", "brev.b32"}), "");
  ASSERT_EQ(Must(store_->findings().Read()).size(), 1);
  EXPECT_FALSE(store_->findings().Mark(newer, FindingState::kReported, "").ok());
  ASSERT_EQ(tracker_.RecordAttributed({}, newer, false), absl::OkStatus());
  const Finding joined = Must(store_->findings().Find(newer));
  EXPECT_EQ(std::tuple(joined.id, joined.hits, joined.from_cpp), std::tuple(older, 4, true));
  EXPECT_EQ(Must(store_->evidence().ReadVariants(older)).size(), 3);
  EXPECT_TRUE(IsFile(folder_.path() / joined.folder / "from_cpp.cu"));
  EXPECT_EQ(EntriesOf(folder_.path() / "findings", "").size(), 1);
}

TEST_F(BugTrackerTest, AnEntryThatAPersonHasMarkedStays) {
  File({"popc.b32"});
  const std::string marked = File({"brev.b32"});
  ASSERT_EQ(store_->findings().Mark(marked, FindingState::kReported, "a link"), absl::OkStatus());
  File({"popc.b32", "brev.b32"});
  EXPECT_EQ(Must(store_->findings().Find(marked)).link, "a link");
}

TEST_F(BugTrackerTest, AMarkAfterAJoinDoesNotUndoItAndADuplicateFollowsItsOriginal) {
  const std::string older = File({"popc.b32"});
  const std::string newer = File({"brev.b32"});
  const std::string other = File({"not.b32"});
  ASSERT_EQ(store_->findings().Mark(other, FindingState::kDuplicate, newer), absl::OkStatus());
  File({"popc.b32", "brev.b32"});
  ASSERT_EQ(store_->findings().Mark(older, FindingState::kFixed, ""), absl::OkStatus());
  EXPECT_EQ(Must(store_->findings().Find(other)).link, older);
  EXPECT_EQ(FactsOf(*store_), FactsOf(tracker_.grouping()));
}

TEST_F(BugTrackerTest, ARunningCampaignOnlyAppendsAndHasTheGroupsOfItsEvidence) {
  const std::vector<std::string> ops = {"not.b32", "popc.b32", "brev.b32", "clz.b32",
                                        "neg.s32", "abs.s32",  "cnot.b32"};
  const auto fingerprints = [&] {
    std::vector<int64_t> all;
    for (const Evidence& record : Must(store_->evidence().Read()))
      all.push_back(FingerprintOf(record));
    return all;
  };
  Random random(1);
  std::vector<std::string> ids;
  ids.reserve(ops.size());
  for (const std::string& op : ops) ids.push_back(File({op}));
  ASSERT_EQ(store_->findings().Mark(ids[3], FindingState::kConfirmed, ""), absl::OkStatus());
  for (int step = 0; step < 80; ++step) {
    std::vector<int64_t> before = fingerprints();
    if (random.Percent(50)) {
      ASSERT_EQ(tracker_.RecordAttributed({}, random.Pick(ids), false), absl::OkStatus());
    } else {
      File({random.Pick(ops), random.Pick(ops)});
    }
    before.push_back(fingerprints().back());
    ASSERT_EQ(fingerprints(), before);
    ASSERT_EQ(FactsOf(*store_), FactsOf(tracker_.grouping()));
  }
  for (const std::string& id : ids) {
    const Finding finding = Must(store_->findings().Find(id));
    const BugGroup& group = *tracker_.grouping().Find(id);
    EXPECT_EQ(std::pair(finding.id, finding.hits), std::pair(group.id(), group.hits));
  }
  EXPECT_EQ(Must(store_->findings().Find(ids[3])).id, ids[3]);
  EXPECT_LT(tracker_.grouping().groups().size(), ids.size());
  // It has more than one page of backups.
  const GroupFacts facts = FactsOf(*store_);
  store_.reset();
  std::filesystem::remove(folder_.path() / "campaign.db");
  EXPECT_EQ(FactsOf(*Must(Store::Open(folder_.path(), Store::kRead))), facts);
}

TEST_F(BugTrackerTest, AWriteThatFailsLeavesNoTraceInTheGroups) {
  const std::string id = File({"popc.b32"});
  const Path backups = folder_.path() / kEvidenceBackups;
  std::filesystem::remove_all(backups);
  PutFile(backups, "in the way");
  EXPECT_FALSE(tracker_.RecordAttributed({}, id, false).ok());
  std::filesystem::remove(backups);
  ASSERT_EQ(tracker_.RecordAttributed({}, id, false), absl::OkStatus());
  EXPECT_EQ(Must(store_->findings().Find(id)).hits, 2);
  EXPECT_EQ(FactsOf(*store_), FactsOf(tracker_.grouping()));
}

TEST_F(BugTrackerTest, ABugThatCameWithNoExampleIsNewsWhenItComesWithOne) {
  Must(tracker_.RecordReduced({}, {"aa", CauseNeeding({"not.b32"})}));
  EXPECT_EQ(Must(store_->findings().Find(File({"not.b32"}))).hits, 2);
}

TEST_F(BugTrackerTest, AKnownBugBecomesEvidenceOnlyOnceItIsHit) {
  std::vector known = {CauseNeeding({"popc.b32"}), CauseNeeding({"not.b32"})};
  for (Cause& cause : known) {
    cause.id = IdOf(PrintCause(cause));
    cause.origin = "earlier";
  }
  ASSERT_EQ(tracker_.Load(known), absl::OkStatus());
  EXPECT_EQ(tracker_.KnownOrFrequent().size(), 2);
  EXPECT_EQ(File({"popc.b32"}), "");
  EXPECT_EQ(Must(store_->Read()).known.at(0).id, known[0].id);
  BugTracker resumed(*store_);
  EXPECT_EQ(FileBug(resumed, {"popc.b32"}), "");
  EXPECT_NE(FileBug(resumed, {"not.b32"}), "");
}

TEST_F(BugTrackerTest, AFindingThatACorpusHasIsNamedAndComesAfterTheNew) {
  const std::string old = File({"popc.b32"});
  File({"popc.b32"});
  Cause named = CauseNeeding({"popc.b32"});
  named.name = "seeds/count.ws";
  ASSERT_EQ(tracker_.Load({}, {named}), absl::OkStatus());
  const std::string fresh = File({"not.b32"});
  const std::vector<Finding> findings = Must(store_->findings().Read());
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(std::pair(findings[0].id, findings[0].known_as), std::pair(fresh, std::string()));
  EXPECT_EQ(std::pair(findings[1].id, findings[1].known_as), std::pair(old, named.name));
}

TEST_F(BugTrackerTest, ABugWhoseFolderWasLostWithTheDatabaseIsNewsAgain) {
  const std::string id = File({"popc.b32"});
  File({"not.b32"});
  store_.reset();
  std::filesystem::remove(folder_.path() / "campaign.db");
  std::filesystem::remove_all(folder_.path() / "findings" / id);
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path(), Store::kRun));
  BugTracker resumed(*store);
  ASSERT_EQ(resumed.Load({}), absl::OkStatus());
  EXPECT_EQ(resumed.All().size(), 1);
  for (int i = 0; i < 2; ++i) ASSERT_EQ(resumed.RequeueOrphans(), absl::OkStatus());
  EXPECT_EQ(Must(store->queue().Take({})).value_or(QueuedFailure{}).audit_of, id);
  EXPECT_FALSE(Must(store->queue().Take({})).has_value());
  EXPECT_EQ(FileBug(resumed, {"popc.b32"}), id);
}

}  // namespace
}  // namespace warpsmith::triage
