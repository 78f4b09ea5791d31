// Paths, barriers and the ways in which a launch can end.

#include "tests/testing/sass_text.h"
#include "tests/testing/support.h"

namespace warpsmith {
namespace {

using runtime::RunResult;
using ::testing::Each;
using ::testing::ElementsAre;

// After it, P0 holds in all threads but the first.
std::string Diverging(const std::string& rest) { return "ISETP.NE.AND P0, PT, R0, RZ, PT;" + rest; }

TEST(SassCluster, LanesMeetAgainOnlyAtAConvergenceBarrier) {
  EXPECT_THAT(
      WordsOf(RunSass(Diverging("BSSY B0, #5; @P0 BRA #4; NOP; BSYNC B0; VOTE.ANY R4, PT, PT"), 3)),
      Each(7));
  EXPECT_THAT(WordsOf(RunSass(Diverging("@P0 BRA #3; NOP; VOTE.ANY R4, PT, PT"), 3)),
              ElementsAre(1, 6, 6));
}

TEST(SassCluster, AWarpSyncWaitsForLanesWithItsOwnMask) {
  const RunResult result =
      RunSass(Diverging("@!P0 BRA #3; WARPSYNC 0x6; WARPSYNC.ALL; VOTE.ANY R4, PT, PT"), 3);
  EXPECT_THAT(WordsOf(result), Each(7));
  EXPECT_TRUE(result.others.empty());
}

TEST(SassCluster, ABarrierInARegisterHasItsCountInTheUpperHalf) {
  const RunResult result = RunSass(
      "ISETP.EQ.AND P0, PT, R0, 0x20, PT; @P0 STS [0x400], R0; MOV R5, 0x400001; BAR.SYNC R5, R5; "
      "LDS R4, [0x400]",
      64);
  EXPECT_THAT(WordsOf(result), Each(32));
  EXPECT_TRUE(result.others.empty());
}

TEST(SassCluster, PartOfAWarpPassesABarrierUnlessItIsInACollective) {
  const std::string vote = "BAR.RED.POPC 0x0, PT; B2R.RESULT R4";
  EXPECT_THAT(WordsOf(RunSass(Diverging("@P0 BRA #3; NOP;" + vote), 3)), ElementsAre(1, 2, 2));
  const std::string collective = "WARPSYNC.COLLECTIVE.ALL #0;" + vote + "; ENDCOLLECTIVE;";
  EXPECT_THAT(
      WordsOf(RunSass(Diverging("@P0 BRA #7;" + collective + "BRA #11;" + collective + "NOP"), 3)),
      Each(3));
}

TEST(SassCluster, OnlyOneLaneOfABankWinsASpinningSwap) {
  EXPECT_THAT(
      WordsOf(RunSass("LEA R5, R0, 0x400, 0x6; STS [R5], RZ; ATOMS.CAST.SPIN R4, [R5], RZ, R0", 4)),
      ElementsAre(1, 1, 0, 0));
}

TEST(SassCluster, AWarpThatSpinsLetsAnotherRun) {
  const RunResult result = RunSass(
      "STS [0x400], RZ; BAR.SYNC 0x0; ISETP.EQ.AND P0, PT, R0, 0x20, PT; @P0 STS [0x400], R0;"
      "LDS R4, [0x400]; ISETP.EQ.AND P1, PT, R4, RZ, PT; @P1 BRA #4",
      33);
  EXPECT_THAT(WordsOf(result), Each(32));
}

TEST(SassCluster, APathThatSpinsLetsAnotherRunOnlyIfItYields) {
  const auto spin = [](const std::string& first) {
    return RunSass(Diverging("STS [0x400], RZ; @P0 BRA #8;" + first +
                             "; LDS R4, [0x400]; ISETP.EQ.AND P1, PT, R4, RZ, PT; @P1 BRA #3; BRA "
                             "#10; MOV R4, 0x1; STS [0x400], R4; NOP"),
                   2);
  };
  EXPECT_THAT(WordsOf(spin("YIELD")), Each(1));
  EXPECT_NE(spin("NOP").outcome, RunResult::kOk);
}

TEST(SassCluster, WarpsMayNotMixAReductionWithAPlainBarrier) {
  const RunResult result = RunSass(
      "ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 BAR.SYNC 0x0; @!P0 BAR.RED.OR 0x0, PT; MOV R4, RZ",
      64);
  EXPECT_EQ(result.outcome, RunResult::kFault);
  EXPECT_THAT(result.message, HasSubstr("only some warps at this barrier reduce"));
}

TEST(SassCluster, WarpsMayNotMixACountWithAnotherReduction) {
  const auto beside_a_count = [](const std::string& other) {
    return RunSass("ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 BAR.RED.POPC 0x0, PT; @!P0 BAR.RED." +
                       other + " 0x0, PT; MOV R4, RZ",
                   64);
  };
  EXPECT_EQ(beside_a_count("POPC").outcome, RunResult::kOk);
  EXPECT_THAT(beside_a_count("OR").message, HasSubstr("only some warps at this barrier count"));
}

TEST(SassCluster, PartOfAWarpPassesTheClustersBarrier) {
  // The first lane is past the barrier before the others have stored.
  const RunResult result =
      RunSass(Diverging("STS [0x400], RZ; @!P0 BRA #4; BRA #8; UCGABAR_ARV; UCGABAR_WAIT; "
                        "LDS R4, [0x400]; BRA #12; MOV R4, 0x1; STS [0x400], R4; UCGABAR_ARV; "
                        "UCGABAR_WAIT; NOP"),
              2);
  EXPECT_EQ(result.outcome, RunResult::kOk);
  EXPECT_FALSE(result.others.empty());
}

TEST(SassCluster, LanesThatAwaitEachOtherAtTwoBarriersAreNotJudged) {
  const RunResult result = RunSass(
      "ISETP.NE.AND P0, PT, R0, RZ, PT; BSSY B0, #6; BSSY B1, #5; @P0 BRA #5; BSYNC B1; BSYNC B0; "
      "MOV R4, RZ",
      2);
  EXPECT_EQ(result.outcome, RunResult::kRefused);
  EXPECT_THAT(result.message, HasSubstr("at two convergence barriers"));
}

TEST(SassCluster, AFaultNamesItsInstruction) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"STG.E [R2.64+0x4], RZ", "`STG.E [R2.64+0x4], RZ` at 0x30 of k: thread 0 writes 4 bytes"},
      {"LDG.E R4, [R2.64+0x100000]", "out of bounds"},
      {"LDG.E R4, [R2.64+0x2]", "misaligned"},
      {"STS [0x500], RZ", "out of bounds"},
      {"STL [0x0], RZ", "out of bounds"},
      {"RET.ABS.NODEC R2 0x0", "holds no code"},
      {"HFMA2.BF16_V2.FTZ.RELU R0, RZ, RZ, RZ", ".FTZ makes the instruction illegal"},
      {"LDS.128 R32, [0x400]", "R35 makes the instruction illegal"},
      {"LDS.64 R7, [0x400]", "starts at R7, which is odd"},
      {"BPT.TRAP 0x1", "traps"}};
  for (const auto& [body, message] : faults) {
    const RunResult result = RunSass(body);
    EXPECT_EQ(result.outcome, RunResult::kFault) << body;
    EXPECT_THAT(result.message, HasSubstr(message));
  }
}

TEST(SassCluster, ALoadThatJustMissesIsHarmlessUnlessItsValueIsUsed) {
  const RunResult unused = RunSass("LDG.E.64 R4, [R2.64]");
  EXPECT_THAT(WordsOf(unused), ElementsAre(0));
  EXPECT_TRUE(unused.others.empty());
  const RunResult used = RunSass("LDG.E R4, [R2.64+0x4]");
  ASSERT_FALSE(used.others.empty());
  EXPECT_THAT(used.others[0].cause, HasSubstr("reads memory out of bounds"));
}

TEST(SassCluster, AnEndlessLoopAndADeadlockAreTimeouts) {
  const RunResult loop = RunSass("BRA #0");
  EXPECT_EQ(loop.outcome, RunResult::kTimeout);
  EXPECT_THAT(loop.message, HasSubstr("in a loop with `BRA 0x30`"));
  const RunResult deadlock = RunSass("BAR.SYNC 0x1, 0x40");
  EXPECT_EQ(deadlock.outcome, RunResult::kTimeout);
  EXPECT_THAT(deadlock.message, HasSubstr("waits for ever at `BAR.SYNC 0x1, 0x40`"));
}

TEST(SassCluster, WhatItLacksIsRefusedByNameIfItRuns) {
  for (const auto& [body, message] :
       {std::pair("FADD.FMZ R4, RZ, RZ", "lacks FADD.FMZ"),
        {"MOV R4, c[0x0][0x30]", "lacks the driver's constant c[0x0][0x30]"}}) {
    const RunResult result = RunSass(body);
    EXPECT_EQ(result.outcome, RunResult::kRefused);
    EXPECT_THAT(result.message, HasSubstr(message));
  }
  EXPECT_EQ(RunSass("@!PT FADD.FMZ R4, RZ, RZ").outcome, RunResult::kOk);
}

}  // namespace
}  // namespace warpsmith
