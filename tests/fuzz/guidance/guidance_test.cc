#include "fuzz/guidance/guide.h"
#include "fuzz/guidance/unit.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

TEST(Guide, LibFuzzerKeepsTheSmallestUnitOfEachSignalAndPicksAmongThose) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const auto parents = [](Guide& guide) {
    std::set<char> firsts;
    for (const Pick& pick : Must(guide.Picks(200))) firsts.insert(pick.parent[0]);
    firsts.erase('\n');
    return firsts;
  };
  Guide guide(WarpsmithBinary(), folder.path(), 1, {"seed"});
  EXPECT_EQ(parents(guide), std::set{'s'});
  for (const std::string& unit :
       {"a, long " + SignalsLine({1}), "b" + SignalsLine({1}), "c, no news " + SignalsLine({1}),
        "d, long " + SignalsLine({1, 2})})
    ASSERT_EQ(guide.Report({unit}), absl::OkStatus());
  EXPECT_EQ(parents(guide), (std::set{'b', 'd'}));
  Guide resumed(WarpsmithBinary(), folder.path(), 1, {"seed"});
  EXPECT_EQ(parents(resumed), (std::set{'b', 'd'}));
}

TEST_F(CommandLine, AGuidedCampaignMutatesItsSeedsAndKeepsACorpus) {
  // Not every attempt at a mutation succeeds, so there are several entries.
  Shell(
      "for i in 1 2 3 4; do warpsmith gen --seed $i --features no-tma >$i.ws && "
      "warpsmith corpus add $i.ws --corpus mine --on cpu --build 'ptx -O0' || exit; done");
  const std::string fuzz =
      "warpsmith fuzz --on cpu --route ptx --seed 1 --jobs 1 --out night --guided --corpus mine "
      "--guided-share 0.75 --cases ";
  Shell(fuzz + "8");
  EXPECT_THAT(StateOf("night").total("mutants"), ::testing::AnyOf(1, 2, 3, 4));
  EXPECT_GE(EntriesOf(folder_.path() / "night/corpus").size(), 4);
  const int64_t pairs = StateOf("night").signals[runtime::kSassPair];
  EXPECT_THAT(Shell(fuzz + "64"), HasSubstr("cases were mutants"));
  EXPECT_GT(StateOf("night").total("mutants"), 20);
  EXPECT_GT(StateOf("night").signals[runtime::kSassPair], pairs);
  EXPECT_THAT(Shell("warpsmith fuzz --on cpu --corpus absent", 2), HasSubstr("--corpus takes"));
}

TEST_F(CommandLine, ThePlainTargetTakesLibFuzzersFlags) {
  WriteIdlePtxas();
  const std::string target = "warpsmith-libfuzzer --route=ptx --toolchain=./ptxas -seed=1 ";
  Shell("mkdir grown merged; " + target + "-runs=15 -jobs=2 -workers=2 grown && " + target +
        "-merge=1 merged grown");
  EXPECT_GE(EntriesOf(folder_.path() / "merged").size(), 5);
  WriteQuickPtxas();
  EXPECT_THAT(Shell(target + "-exact_artifact_path=crash", 77), HasSubstr("== ptxas crash"));
  Shell(target + "-minimize_crash=1 -runs=30 -exact_artifact_path=small crash; true");
  EXPECT_LT(2 * Must(ReadFile(folder_.path() / "small")).size(),
            Must(ReadFile(folder_.path() / "crash")).size());
  EXPECT_THAT(Shell(target + "small 2>log; sed -n '/^warpsmith [0-9]*$/,/^== End/{/^==/!p}' log "
                             ">case.ws; warpsmith check case.ws --toolchain ./ptxas",
                    1),
              HasSubstr("ptxas crash"));
}

TEST_F(CommandLine, BenchGivesBothRatesAndWhereTheTimeGoes) {
  const Json report =
      Json::parse(Shell("warpsmith bench --on cpu --route ptx --cases 128 --known none --duration "
                        "10m --json 2>/dev/null"));
  const Json& route = report.at("routes").at(0);
  EXPECT_EQ(route["cases"], 128);
  EXPECT_GT(route["ptx_instructions"], 100);
  for (const char* place :
       {"/campaign_rate", "/compile_only_rate", "/time_shares/ptxas", "/time_shares/generating"})
    EXPECT_GT(route.at(Json::json_pointer(place)), 0) << place;
}

}  // namespace
}  // namespace warpsmith::fuzz
