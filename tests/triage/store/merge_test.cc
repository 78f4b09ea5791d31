#include "triage/store/merge.h"

#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

class Merging : public ::testing::Test {
 protected:
  // Gives the id, if the bug is new there.
  std::string Add(const std::string& campaign, const std::string& op, size_t length = 1) {
    const std::unique_ptr<Store> store = Must(Store::Open(At(campaign), Store::kRun));
    EXPECT_EQ(store->progress().SaveSettings({{"seed", "1"}}), absl::OkStatus());
    BugTracker tracker(*store);
    EXPECT_EQ(tracker.Load({}), absl::OkStatus());
    return FileBug(tracker, {op}, length);
  }
  Path At(const std::string& path) { return folder_.path() / path; }
  std::unique_ptr<Store> Whole() { return Must(Store::Open(At("all"), Store::kAnnotate)); }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
};

TEST_F(Merging, KeepsWhatTheOutputHadThatNoInputHas) {
  const std::string id = Add("a", "not.b32");
  Add("b", "popc.b32");
  for (const char* file : {"findings/mine.txt", "flaky/0123456789/case.ws", "disputed/x/y"})
    PutFile(At("all") / file, "mine");
  const Snapshot strangers = SnapshotOf(At("all"));
  Must(Merge({At("a")}, At("all")));
  ASSERT_EQ(Whole()->findings().Mark(id, FindingState::kReported, "a link"), absl::OkStatus());
  PutFile(At("all/findings") / id / "notes.txt", "mine");
  const Snapshot finding = SnapshotOf(At("all/findings") / id);
  Must(Merge({At("b")}, At("all")));
  EXPECT_THAT(SnapshotOf(At("all")), ::testing::IsSupersetOf(strangers));
  EXPECT_EQ(SnapshotOf(At("all/findings") / id), finding);
  EXPECT_EQ(Must(Whole()->findings().Find(id)).link, "a link");
  EXPECT_EQ(Must(Whole()->findings().Read()).size(), 2);
}

TEST_F(Merging, AgainItCountsNothingTwiceAndTakesBetterExamplesAndNotes) {
  const std::string id = Add("a", "not.b32", 3);
  Add("b", "not.b32", 3);
  for (const char* part : {"a", "b"}) PutFile(At(part) / "findings" / id / "notes.txt", part);
  Must(Merge({At("a"), At("b")}, At("all")));
  const int operations = Must(Whole()->findings().Find(id)).operations;
  Add("b", "not.b32", 1);
  for (const bool loses_database : {false, true}) {
    if (loses_database) std::filesystem::remove(At("all/campaign.db"));
    Must(Merge({At("a"), At("b")}, At("all")));
    const Finding finding = Must(Whole()->findings().Find(id));
    EXPECT_EQ(std::pair(finding.hits, finding.operations), std::pair(int64_t{3}, operations - 2));
    EXPECT_EQ(Must(Whole()->evidence().ReadVariants(id)).size(), 3);
  }
  const Path notes = At("all/findings") / id / "notes.txt";
  EXPECT_EQ(Must(ReadFile(notes)) + Must(ReadFile(Numbered(notes, 2))), "ab");
  EXPECT_FALSE(Exists(Numbered(notes, 3)));
}

TEST_F(Merging, CopiesSubfoldersOnceAndOverwritesNothing) {
  const Path finding = Path("findings") / Add("a", "not.b32");
  Add("b", "not.b32");
  const Path whole = At("all") / finding;
  Must(Merge({At("a"), At("b")}, At("all")));
  for (const char* part : {"a", "b"}) PutFile(At(part) / finding / "tries/deep/case.ws", part);
  for (const char* folder : {"logs", "linked"}) PutFile(At("a") / finding / folder / "1", "one");
  std::filesystem::create_directory_symlink("..", At("a") / finding / "tries/loop");
  PutFile(whole / "logs", "mine");
  std::filesystem::create_directory(At("elsewhere"));
  std::filesystem::create_directory_symlink(At("elsewhere"), whole / "linked");
  for (int round = 0; round < 2; ++round) {
    Must(Merge({At("a"), At("b")}, At("all")));
    EXPECT_EQ(SnapshotOf(whole / "tries"),
              (Snapshot{{"deep", "folder"}, {"deep/case.ws", "a"}, {"deep/case.ws.2", "b"}}));
    EXPECT_EQ(Must(ReadFile(whole / "logs")), "mine");
    EXPECT_EQ(SnapshotOf(At("elsewhere")), Snapshot{});
    for (const char* folder : {"logs", "linked"}) {
      EXPECT_EQ(SnapshotOf(Numbered(whole / folder, 2)), (Snapshot{{"1", "one"}}));
      EXPECT_FALSE(Exists(Numbered(whole / folder, 3)));
    }
  }
}

TEST_F(Merging, DoesNotCopyTheOutputIntoItself) {
  const Path finding = Path("findings") / Add("a", "not.b32");
  const Path output = At("a") / finding / "merged";
  Must(Merge({At("a")}, output));
  EXPECT_TRUE(IsFile(output / finding / "finding.json"));
  EXPECT_FALSE(Exists(output / finding / "merged"));
}

TEST_F(Merging, WarnsOfAMarkThatAnotherPartOverrides) {
  for (const char* part : {"a", "b"}) {
    const std::string id = Add(part, "not.b32");
    ASSERT_EQ(Must(Store::Open(At(part), Store::kAnnotate))
                  ->findings()
                  .Mark(id, FindingState::kReported, part),
              absl::OkStatus());
  }
  EXPECT_THAT(Must(Merge({At("a"), At("b")}, At("all"))),
              ::testing::ElementsAre(HasSubstr("replaces the mark 'reported a'")));
}

TEST_F(Merging, EntriesWithDifferentMarksAreNotJoined) {
  const std::map<std::string, FindingState> marks = {{"a", FindingState::kReported},
                                                     {"b", FindingState::kInvalid},
                                                     {"c", FindingState::kReported},
                                                     {"d", FindingState::kNew}};
  for (const auto& [name, state] : marks) {
    const std::unique_ptr<Store> part = Must(Store::Open(At(name), Store::kRun));
    Filing filing = FilingOf({"not.b32"});
    filing.id = name;
    Must(BugTracker(*part).RecordReduced({}, filing));
    ASSERT_EQ(part->findings().Mark(name, state, ""), absl::OkStatus());
  }
  for (int round = 0; round < 2; ++round) {
    Must(Merge({At("d"), At("a"), At("b"), At("c")}, At("all")));
    EXPECT_EQ(Must(Whole()->findings().Read()).size(), 2);
    EXPECT_EQ(Must(Whole()->findings().Find("b")).state, FindingState::kInvalid);
    const Finding reported = Must(Whole()->findings().Find("c"));
    EXPECT_EQ(std::pair(reported.state, reported.hits),
              std::pair(FindingState::kReported, int64_t{3}));
  }
}

TEST_F(Merging, ADamagedInputChangesNothing) {
  Add("a", "not.b32");
  PutFile(At("b/findings") / Add("b", "popc.b32") / "finding.json", "damaged");
  EXPECT_THAT(ErrorOf(Merge({At("a"), At("b")}, At("all"))), HasSubstr("finding.json"));
  EXPECT_FALSE(Exists(At("all")));
}

TEST_F(Merging, AgainItAddsNoEvidenceAndAnInputThatIsLeftOutTakesItsHitsAlong) {
  const std::string id = Add("a", "not.b32");
  Add("b", "not.b32", 2);
  for (int i = 0; i < 2; ++i) {
    Must(Merge({At("a"), At("b")}, At("all")));
    EXPECT_EQ(Must(Whole()->evidence().Read()).size(), 2);
  }
  Must(Merge({At("b")}, At("all")));
  EXPECT_EQ(Must(Whole()->findings().Find(id)).hits, 1);
  EXPECT_EQ(std::get<int64_t>(FactsOf(*Whole()).at(0)), 1);
}

TEST_F(Merging, APartKeepsItsGroupsItsFormerIdsAndWhatAMarkHeldApart) {
  const std::unique_ptr<Store> part = Must(Store::Open(At("a"), Store::kRun));
  BugTracker tracker(*part);
  FileBug(tracker, {"popc.b32"});
  const std::string joined = FileBug(tracker, {"brev.b32"});
  const std::string marked = FileBug(tracker, {"not.b32"});
  ASSERT_EQ(part->findings().Mark(marked, FindingState::kReported, "a link"), absl::OkStatus());
  FileBug(tracker, {"popc.b32", "brev.b32", "not.b32"});
  Must(Merge({At("a")}, At("all")));
  EXPECT_EQ(Must(Whole()->findings().Read()).size(), 2);
  EXPECT_EQ(Must(Whole()->findings().ReadFormerIds()), Must(part->findings().ReadFormerIds()));
  EXPECT_EQ(Must(Whole()->findings().Find(joined)).hits, 3);
  EXPECT_EQ(Must(Whole()->findings().Find(marked)).link, "a link");
}

TEST_F(Merging, TwoBugsWithOneIdStayTwo) {
  for (const bool fails : {false, true}) {
    const std::unique_ptr<Store> part = Must(Store::Open(At(fails ? "a" : "b"), Store::kRun));
    Filing filing = FilingOf({"not.b32"});
    filing.cause.toolchains = {{"13.2.51", fails}};
    filing.cause.fault_sites.clear();
    Must(BugTracker(*part).RecordReduced({}, filing));
  }
  ASSERT_EQ(EntriesOf(At("a/findings")).at(0).stem(), EntriesOf(At("b/findings")).at(0).stem());
  for (int i = 0; i < 2; ++i) {
    Must(Merge({At("a"), At("b")}, At("all")));
    const auto has_one_hit = ::testing::Field(&Finding::hits, 1);
    EXPECT_THAT(Must(Whole()->findings().Read()), ::testing::ElementsAre(has_one_hit, has_one_hit));
  }
}

}  // namespace
}  // namespace warpsmith::triage
