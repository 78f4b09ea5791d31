#include "triage/evidence/versions.h"

#include "tests/testing/support.h"
#include "triage/regression/expectation.h"

namespace warpsmith::triage {
namespace {

TEST(Versions, AFixIsThePassAfterTheLastFailure) {
  std::vector<VersionResult> results = {
      {"13.10.1", 3, 0}, {"driver-13.0", 3, 3}, {"12.4.131", 3, 0}, {"13.2.51", 3, 1},
      {"13.0.88", 3, 0}, {"12.9.86", 3, 3},     {"13.5.37", 0, 0}};
  SortByVersion(results);
  EXPECT_EQ(Bisect(results).text(), "first bad 12.9.86 (12.4.131 is good), first fixed 13.10.1");
}

TEST(Versions, TheInterpreterNeitherReplacesHardwareNorFixesWhatItCannotSee) {
  const std::vector<VersionResult> earlier = {{"13.0.88", 3, 3, "", ShownBy::kHardware}};
  for (const int failures : {0, 1}) {
    std::vector<VersionResult> results = {{"13.0.88", 1, failures, "", ShownBy::kInterpreter},
                                          {"13.2.51", 1, 0, "", ShownBy::kInterpreter}};
    KeepEarlierResults(earlier, results);
    EXPECT_EQ(results[0].text(), "fails 3 of 3");
    EXPECT_EQ(results[1].text(), failures > 0 ? "passes 1 of 1 on the interpreter" : "needs a GPU");
  }
}

TEST(Versions, AnEntryNamesThemWholeByTheirStartOrAsARange) {
  const CorpusEntry entry{.verdict = {oracles::Verdict::kCrash, oracles::Stage::kPtxas},
                          .fails = {"12.4", "12.9..13.2", "clang-19.1.7"}};
  for (const char* name : {"12.4.131", "12.9.86", "13.0.88", "13.2.51", "clang-19.1.7"})
    EXPECT_TRUE(ExpectationOf(entry, {.label = name}).should_fail()) << name;
  for (const char* name : {"12.8.93", "13.20.1", "driver-13.0"})
    EXPECT_FALSE(ExpectationOf(entry, {.label = name}).should_fail()) << name;
}

}  // namespace
}  // namespace warpsmith::triage
