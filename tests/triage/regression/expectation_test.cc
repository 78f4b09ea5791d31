#include "triage/regression/expectation.h"

#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

CorpusEntry CrashEntry(std::vector<std::string> fails, std::vector<std::string> passes) {
  return {.verdict = {oracles::Verdict::kCrash, oracles::Stage::kPtxas},
          .fails = std::move(fails),
          .passes = std::move(passes)};
}

bool MayFail(const CorpusEntry& entry, const std::string& version, const std::string& label = "") {
  return ExpectationOf(entry, {.version = version, .label = label}).may_fail();
}

TEST(Expectation, APassIsExpectedOnlyAmongPassesOrAfterAFix) {
  const CorpusEntry entry = CrashEntry({"12.9.86", "13.1.80"}, {"12.4.131", "12.8.93", "13.3.20"});
  for (const char* version : {"12.3.1", "12.9.41", "12.9.99", "13.0.88", "13.2.51", "13.3.1"})
    EXPECT_TRUE(MayFail(entry, version)) << version;
  for (const char* version : {"12.4.131", "12.6.20", "12.8.99", "13.3.20", "13.3.21", "14.0.1"})
    EXPECT_FALSE(MayFail(entry, version)) << version;
}

TEST(Expectation, AnUnfixedBugMayShowInAnyReleaseAndNoBugInNone) {
  for (const char* version : {"12.4.1", "13.1.1", "14.0.1"}) {
    EXPECT_TRUE(MayFail(CrashEntry({"13.0.88", "13.2.51"}, {}), version)) << version;
    EXPECT_FALSE(MayFail({.passes = {"13.0.88"}}, version)) << version;
  }
}

TEST(Expectation, DriversAndWrappersFollowTheirRelease) {
  const CorpusEntry entry = CrashEntry({"13.0.88"}, {"13.2.51"});
  EXPECT_TRUE(MayFail(entry, "13.2.51", "driver-13.0"));
  EXPECT_FALSE(MayFail(entry, "13.0.88", "driver-13.2"));
  for (const char* label : {"cmd-nvcc", "clang-19.1.7"}) {
    EXPECT_TRUE(MayFail(entry, "13.0.88", label)) << label;
    EXPECT_FALSE(MayFail(entry, "13.2.51", label)) << label;
  }
  EXPECT_TRUE(MayFail(entry, "13.0.88", "13.0.88#2"));
  EXPECT_FALSE(MayFail(entry, "13.2.51", "13.2.51#2"));
}

TEST(Expectation, OtherCompilersHaveReleasesOfTheirOwn) {
  const CorpusEntry entry = CrashEntry({"cute-4.5.1", "cute-4.6.0"}, {"cute-4.6.2"});
  EXPECT_TRUE(MayFail(entry, "13.0.88", "cute-4.5.3"));
  EXPECT_FALSE(MayFail(entry, "13.0.88", "cute-4.9.0-cu13"));
  EXPECT_TRUE(ExpectationOf(entry, {.label = "cute-4.4.2"}).is_older_than_all);
}

TEST(Expectation, EachTargetHasItsOwnResultsAndEachKindOfRunnerPrefersItsOwn) {
  CorpusEntry entry = CrashEntry({"13.0.88"}, {"13.2.51"});
  entry.interpreted["sm_100a"] = {{"13.2.51"}, {"13.0.88"}};
  entry.on_targets["sm_100a"] = {{"13.0.88"}, {}};
  const auto expect = [&](const char* version, const Venue& venue) {
    return ExpectationOf(entry, {.version = version}, venue);
  };
  EXPECT_FALSE(expect("13.2.51", {"sm_90a", true, true}).may_fail());
  EXPECT_TRUE(expect("13.2.51", {"sm_100a", false, false}).should_fail());
  EXPECT_TRUE(expect("13.0.88", {"sm_100a", false, false}).should_fail());
  EXPECT_FALSE(expect("13.0.88", {"sm_100a", false, true}).may_fail());
  // Nothing is known of this one, so neither a failure nor a pass is news.
  EXPECT_TRUE(expect("13.2.51", {"sm_80", false, true}).may_fail());
  EXPECT_FALSE(expect("13.0.88", {"sm_80", false, true}).should_fail());
}

TEST(Expectation, TheNarrowestItemCounts) {
  const CorpusEntry entry = CrashEntry({"12.4..", "13.4.1 as ptxas hang"}, {"13.0", "13.3.."});
  EXPECT_TRUE(MayFail(entry, "13.2.51"));
  EXPECT_FALSE(MayFail(entry, "13.0.88"));
  EXPECT_FALSE(MayFail(entry, "13.5.37"));
  EXPECT_THAT(ExpectationOf(entry, {.version = "13.4.1"}).known_verdicts,
              ::testing::ElementsAre(
                  oracles::VerdictClass{oracles::Verdict::kHang, oracles::Stage::kPtxas}));
}

}  // namespace
}  // namespace warpsmith::triage
