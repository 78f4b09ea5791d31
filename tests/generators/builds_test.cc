#include "generators/builds.h"

#include <set>

#include "tests/testing/support.h"

namespace warpsmith::generators {
namespace {

// Which alternative of a choice the build has.
std::string AlternativeOf(const ir::Build& build, const std::vector<std::string>& choice) {
  std::string found;
  for (const std::string& words : choice) {
    if (routes::ParseBuild(ir::BuildWords(words), build).value_or(ir::Build{}) == build &&
        words.size() > found.size())
      found = words;
  }
  return found;
}

TEST(BuildSchedule, CoversEveryPairThatTheToolchainHas) {
  const auto supported = [](const ir::Build& build) {
    return !build.Has(ir::BuildOption::kLto) || build.arch.number != 80;
  };
  for (const ir::Language* language : {&ir::kCudaLanguage, &ir::kPtxLanguage}) {
    std::vector<ir::Arch> targets = ir::AllTargets();
    std::swap(targets[0], targets[4]);
    const auto choices = BuildChoices(*language, targets);
    const BuildSchedule schedule(*language, targets, 7, supported);
    std::set<std::tuple<size_t, std::string, size_t, std::string>> seen;
    for (int64_t turn = 7; turn < schedule.period(); turn += 8) {
      const ir::Build build = schedule.At(turn);
      ASSERT_TRUE(supported(build));
      for (size_t a = 0; a < choices.size(); ++a) {
        for (size_t b = a + 1; b < choices.size(); ++b)
          seen.emplace(a, AlternativeOf(build, choices[a]), b, AlternativeOf(build, choices[b]));
      }
    }
    size_t pairs = 0;
    for (size_t a = 0; a < choices.size(); ++a) {
      for (size_t b = a + 1; b < choices.size(); ++b)
        pairs += choices[a].size() * choices[b].size();
    }
    EXPECT_EQ(seen.size(), pairs - (language == &ir::kCudaLanguage ? 1 : 0));
  }
}

TEST(BuildSchedule, OneThatRoamsGivesOtherChipsAThirdOfItsTurns) {
  std::vector<ir::Arch> targets = ir::AllTargets();
  std::swap(targets[0], targets[4]);
  const auto turns_elsewhere = [&](bool roams) {
    const BuildSchedule schedule(
        ir::kPtxLanguage, targets, 7, [](const ir::Build&) { return true; }, roams);
    int count = 0;
    for (int turn = 0; turn < 1000; ++turn) count += schedule.At(turn).arch.number != 90 ? 1 : 0;
    return count;
  };
  EXPECT_LT(turns_elsewhere(false), 125);
  EXPECT_NEAR(turns_elsewhere(true), 320, 50);
}

TEST(BuildSchedule, EveryBuildSurvivesPrintingAndParsing) {
  const BuildSchedule schedule(ir::kCudaLanguage, ir::AllTargets(), 1,
                               [](const ir::Build&) { return true; });
  for (int64_t turn = 0; turn < schedule.period(); ++turn)
    EXPECT_TRUE(Must(routes::ParseBuild(ir::BuildWords(ToString(schedule.At(turn))))) ==
                schedule.At(turn))
        << turn;
  EXPECT_THAT(ErrorOf(routes::ParseBuild({"ptx", "--ftz=true"})),
              HasSubstr("needs the cuda route"));
  EXPECT_THAT(ErrorOf(routes::ParseBuild({"--dopt=on"})), HasSubstr("needs -G"));
  EXPECT_EQ(ToString(Must(routes::ParseBuild({"-use_fast_math", "-dlto", "-rdc"}))),
            "cuda sm_90a -O3 --use_fast_math -rdc=true");
}

}  // namespace
}  // namespace warpsmith::generators
