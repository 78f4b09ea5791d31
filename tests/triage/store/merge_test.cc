#include "triage/store/merge.h"

#include "support/random.h"
#include "tests/testing/folders.h"
#include "triage/group/cause_index.h"

namespace warpsmith {
namespace {

class Merging : public ::testing::Test {
 protected:
  // Gives the id, if the bug is new there.
  std::string Add(const std::string& campaign, const std::string& op, size_t length = 1) {
    const std::unique_ptr<Store> store = Must(Store::Open(At(campaign), Store::kRun));
    EXPECT_EQ(store->SaveSettings({{"seed", "1"}}), absl::OkStatus());
    Ledger ledger(*store);
    EXPECT_EQ(ledger.Load({}), absl::OkStatus());
    return FileBug(ledger, {op}, length);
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
  ASSERT_EQ(Whole()->Mark(id, "reported", "a link"), absl::OkStatus());
  PutFile(At("all/findings") / id / "notes.txt", "mine");
  const Snapshot finding = SnapshotOf(At("all/findings") / id);
  Must(Merge({At("b")}, At("all")));
  EXPECT_THAT(SnapshotOf(At("all")), ::testing::IsSupersetOf(strangers));
  EXPECT_EQ(SnapshotOf(At("all/findings") / id), finding);
  EXPECT_EQ(Must(Whole()->Find(id)).link, "a link");
  EXPECT_EQ(Must(Whole()->ReadFindings()).size(), 2);
}

TEST_F(Merging, AgainItCountsNothingTwiceAndTakesBetterExamplesAndNotes) {
  const std::string id = Add("a", "not.b32", 3);
  Add("b", "not.b32", 3);
  for (const char* part : {"a", "b"}) PutFile(At(part) / "findings" / id / "notes.txt", part);
  Must(Merge({At("a"), At("b")}, At("all")));
  const int operations = Must(Whole()->Find(id)).operations;
  Add("b", "not.b32", 1);
  for (const bool loses_database : {false, true}) {
    if (loses_database) std::filesystem::remove(At("all/campaign.db"));
    Must(Merge({At("a"), At("b")}, At("all")));
    const Finding finding = Must(Whole()->Find(id));
    EXPECT_EQ(std::pair(finding.hits, finding.operations), std::pair(int64_t{3}, operations - 2));
    EXPECT_EQ(Must(Whole()->ReadVariants(id)).size(), 3);
  }
  const Path notes = At("all/findings") / id / "notes.txt";
  EXPECT_EQ(Must(ReadFile(notes)) + Must(ReadFile(Numbered(notes, 2))), "ab");
  EXPECT_FALSE(Exists(Numbered(notes, 3)));
}

TEST_F(Merging, AMergeOfVersion4IsBroughtUpToDate) {
  const std::string id = Add("a", "not.b32", 2);
  Must(Merge({At("a")}, At("all")));
  ASSERT_EQ(Whole()->Mark(id, "fixed", ""), absl::OkStatus());
  for (const char* campaign : {"a", "all"}) MakeVersion4(At(campaign));
  Must(Merge({At("a")}, At("all")));
  const int operations = Must(Whole()->Find(id)).operations;
  Add("b", "not.b32", 1);
  Must(Merge({At("a"), At("b")}, At("all")));
  const Finding finding = Must(Whole()->Find(id));
  EXPECT_EQ(std::tuple(finding.state, finding.hits, finding.operations),
            std::tuple("fixed", 2, operations - 1));
}

TEST_F(Merging, ADamagedInputChangesNothing) {
  Add("a", "not.b32");
  PutFile(At("b/findings") / Add("b", "popc.b32") / "finding.json", "damaged");
  EXPECT_THAT(ErrorOf(Merge({At("a"), At("b")}, At("all"))), HasSubstr("finding.json"));
  EXPECT_FALSE(Exists(At("all")));
}

Cause RandomCause(Random& random) {
  constexpr std::array kLabels = {
      "add.f32",  "add.f16",  "add.sat.f32", "add.sat.f16", "add.s32",     "add.s16",
      "popc.b32", "brev.b32", "not.b32",     "min.s32",     "max.f32",     "neg.s16",
      "abs.s32",  "shl.b32",  "setp.lt.f32", "if",          "cvt.s32.s16", "store.b32"};
  const auto label = [&] { return kLabels[random.Below(kLabels.size())]; };
  Pattern pattern;
  for (int i = 0, count = 1 + static_cast<int>(random.Below(2)); i < count; ++i) {
    PatternNode& node = pattern.nodes.emplace_back(PatternNode{label()});
    if (random.Percent(20)) node.AddForm(label(), {});
    if (random.Percent(10)) node.traits = {random.Percent(50) ? "guard" : "in loop"};
    node.generic = random.Percent(10);
    if (i > 0) pattern.edges.emplace(i - 1, i);
  }
  if (random.Percent(70)) pattern.workaround = static_cast<Workaround>(random.Below(4));
  Cause cause{.verdict = "ptxas wrong code", .patterns = {pattern}};
  if (random.Percent(50)) cause.toolchains = {{"12.9", true}, {"13.0", false}};
  if (random.Percent(20)) {
    cause.verdict =
        Verdict{random.Percent(50) ? Verdict::kCrash : Verdict::kReject, Stage::kPtxas}.name();
    cause.message = random.Percent(50) ? "one" : "another";
    if (random.Percent(50)) cause.fault_sites = {random.Percent(50) ? "13.0 a" : "13.0 b"};
  }
  return cause;
}

TEST(CauseIndex, GivesEveryCauseThatIsAlikeAndFewOthers) {
  Random random(1);
  std::vector<Cause> causes;
  CauseIndex index;
  for (int64_t i = 0; i < 300; ++i) index.Add(i, causes.emplace_back(RandomCause(random)));
  size_t alike = 0;
  size_t compared = 0;
  for (const Cause& cause : causes) {
    const std::set<int64_t> candidates = index.Candidates(cause);
    compared += candidates.size();
    for (int64_t i = 0; i < std::ssize(causes); ++i) {
      const Cause& other = causes[i];
      if (!IsCoveredBy(cause, other) && !AreOneBug(cause, other)) continue;
      ++alike;
      ASSERT_TRUE(candidates.contains(i)) << PrintCause(cause) << "\n" << PrintCause(other);
    }
  }
  EXPECT_GT(alike, 2 * causes.size());
  EXPECT_LT(compared, causes.size() * causes.size() / 4);
}

}  // namespace
}  // namespace warpsmith
