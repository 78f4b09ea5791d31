// What machine code leaves to the chip, and what the judge makes of it.

#include "oracles/judge/symptom.h"
#include "tests/testing/sass_text.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

RunCheck CheckAgainst(const runtime::RunResult& result, uint64_t right, int bytes = 4) {
  return CheckRun(result, {KnownCells(LittleEndianBytes(right, bytes))});
}

TEST(SassExplore, AnUnwrittenRegisterIsNamedIfItReachesTheResult) {
  // R6 is read too, to no effect.
  const runtime::RunResult result =
      RunSass("LOP3.LUT R7, R6, RZ, RZ, 0xc0, !PT; IADD3 R4, R7, R9, RZ");
  const RunCheck check = CheckAgainst(result, 0);
  EXPECT_EQ(check.symptom, Symptom::kMismatch);
  EXPECT_EQ(check.cause, "`IADD3 R4, R7, R9, RZ` at 0x40 of k reads R9, which nothing has written");
}

TEST(SassExplore, AResultThatIsRightByLuckIsStillWrong) {
  // Only one value in eight shows.
  const char* rarely =
      "ULOP3.LUT UR9, UR9, 0x70, URZ, 0xc0, !UPT; MOV R5, UR9; ISETP.NE.AND P0, PT, R5, 0x30, "
      "PT; SEL R4, RZ, 0x1, P0";
  for (const char* body :
       {"SEL R4, RZ, 0x1, P3", "ISETP.NE.AND P0, PT, R9, RZ, PT; SEL R4, RZ, 0x1, P0",
        "LDS R4, [0x400]", "MOV R4, UR9", "SHFL.IDX PT, R4, R0, 0x1, 0x1f", rarely}) {
    const runtime::RunResult result = RunSass(body);
    const RunCheck check = CheckAgainst(result, WordsOf(result)[0]);
    EXPECT_EQ(check.symptom, Symptom::kMismatch) << body;
    EXPECT_THAT(check.cause, HasSubstr("nothing has written"));
  }
}

TEST(SassExplore, UnwrittenBitsThatAreDroppedOrLeftOpenAreNoFault) {
  EXPECT_EQ(
      CheckAgainst(
          RunSass("PRMT R5, RZ, 0x7610, R9; IADD3 R5, R5, 0x7, RZ; PRMT R4, R5, 0x4410, RZ"), 7)
          .symptom,
      Symptom::kNone);
  Buffers half_open = {KnownCells(Bytes(4))};
  half_open[0][2].open = half_open[0][3].open = 0xff;
  EXPECT_EQ(CheckRun(RunSass("PRMT R4, RZ, 0x7610, R9"), half_open).symptom, Symptom::kNone);
}

TEST(SassExplore, TheErrorOfAnApproximationIsOpenAndNoMore) {
  const runtime::RunResult third = RunSass("MOV R5, 0x40400000; MUFU.RCP R4, R5");
  for (const uint32_t near : {0x3eaaaaaa, 0x3eaaaaab})
    EXPECT_EQ(CheckAgainst(third, near).symptom, Symptom::kNone);
  EXPECT_EQ(CheckAgainst(third, 0x3eaaaaba).symptom, Symptom::kMismatch);
}

TEST(SassExplore, AFaultThatOnlyTheFirstOrderHasIsAHazard) {
  // The lane that stays spoils the address that the other then reads.
  const runtime::RunResult result = RunSass(
      "UMOV UR4, 0x400; STS [0x400], RZ; ISETP.NE.AND P0, PT, R0, RZ, PT; BSSY B0, #9; @P0 BRA #7; "
      "UMOV UR4, 0x8000; BRA #8; LDS R5, [UR4]; BSYNC B0; MOV R4, RZ",
      2);
  const RunCheck check = CheckAgainst(result, 0, 8);
  EXPECT_EQ(check.symptom, Symptom::kRunFailure);
  EXPECT_THAT(check.cause, HasSubstr("which lanes or warps run first"));
}

TEST(SassExplore, AHangThatAnotherExecutionLacksIsAHazard) {
  const auto cause_of = [](const char* code) {
    const RunCheck check = CheckAgainst(RunSass(code, 2), 0, 8);
    EXPECT_EQ(check.symptom, Symptom::kRunFailure) << code;
    return check.cause;
  };
  // The lane that stays spoils the bound of the other's loop.
  EXPECT_THAT(cause_of("UMOV UR4, URZ; MOV R4, RZ; ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 BRA #6; "
                       "UMOV UR4, 0x1; BRA #8; ISETP.NE.AND P1, PT, RZ, UR4, PT; @P1 BRA #6; NOP"),
              HasSubstr("which lanes or warps run first"));
  EXPECT_THAT(cause_of("MOV R4, RZ; ISETP.EQ.AND P1, PT, R9, RZ, PT; @P1 BRA #1; NOP"),
              HasSubstr("nothing has written"));
  EXPECT_EQ(cause_of("MOV R4, R9; NOP; BRA #1"), "");
}

TEST(SassExplore, TheBytesBetweenParametersAreUnwritten) {
  const runtime::RunResult result = RunSass("LDC R4, c[0x0][0x218]");
  EXPECT_THAT(CheckAgainst(result, WordsOf(result)[0]).cause, HasSubstr("between parameters"));
}

TEST(SassExplore, BothSidesOfABranchGoFirst) {
  // Each side puts its own value in a uniform register, which all lanes share.
  const runtime::RunResult result = RunSass(
      "ISETP.NE.AND P0, PT, R0, RZ, PT; BSSY B0, #7; @P0 BRA #5; UMOV UR4, 0x1; BRA #6; UMOV UR4, "
      "0x2; BSYNC B0; MOV R4, UR4",
      2);
  EXPECT_THAT(WordsOf(result), ::testing::Each(2));
  ASSERT_FALSE(result.others.empty());
  EXPECT_THAT(WordsOf(result.others[0]), ::testing::Each(1));
  EXPECT_THAT(result.others[0].cause, HasSubstr("run first"));
}

TEST(SassExplore, AConvergenceBarrierNeedNotWaitForLanesThatYield) {
  const runtime::RunResult result = RunSass(
      "ISETP.NE.AND P0, PT, R0, RZ, PT; BSSY B0, #5; @P0 BRA #4; YIELD; BSYNC B0; VOTE.ANY R4, PT, "
      "PT",
      2);
  EXPECT_THAT(WordsOf(result), ::testing::Each(3));
  ASSERT_FALSE(result.others.empty());
  EXPECT_THAT(WordsOf(result.others[0]), ::testing::ElementsAre(1, 2));
}

TEST(SassExplore, LanesThatAreLeftBehindPassTheBarrierWhileTheOthersWaitForThem) {
  // The second thread goes ahead, takes the barrier for itself, and waits for a word of the first.
  const runtime::RunResult result = RunSass(
      "STS [0x400], RZ; ISETP.NE.AND P0, PT, R0, RZ, PT; BSSY B0, #6; @P0 BRA #5; YIELD; BSYNC B0; "
      "BMOV.32.CLEAR R6, B0;"
      "MOV R5, 0x1; @!P0 STS [0x400], R5; LDS R4, [0x400]; ISETP.EQ.AND P1, PT, R4, RZ, PT; @P1 "
      "NANOSLEEP 0x1; @P1 BRA #9",
      2);
  EXPECT_THAT(WordsOf(result), ::testing::Each(1));
  EXPECT_TRUE(result.others.empty());
}

TEST(SassExplore, AFaultThatNeedsLanesToFallBehindIsNotCounted) {
  const runtime::RunResult result = RunSass(
      "ISETP.NE.AND P0, PT, R0, RZ, PT; BSSY B0, #5; @P0 BRA #4; YIELD; BSYNC B0; VOTE.ANY R4, PT, "
      "PT;"
      "ISETP.NE.AND P1, PT, R4, 0x3, PT; @P1 BPT.TRAP 0x1",
      2);
  EXPECT_EQ(result.outcome, runtime::RunResult::kOk);
  EXPECT_TRUE(result.others.empty());
}

TEST(SassExplore, AnAddressThatReachesTheResultIsNamed) {
  for (const char* body : {"MOV R4, R3", "SHF.R.U32 R4, R2, 0x10, RZ", "LDC R4, c[0x0][0x28]",
                           "S2R R4, SR_SWINHI", "LDC R4, c[0x0][0x20]", "LEPC R4"}) {
    const runtime::RunResult result = RunSass(body);
    EXPECT_EQ(CheckAgainst(result, WordsOf(result)[0]).cause, "it depends on where memory lies")
        << body;
  }
}

TEST(SassExplore, AnUntriedInstructionIsNamed) {
  EXPECT_EQ(RunSass("UIABS UR4, URZ; MOV R4, UR4").untried, "UIABS");
  EXPECT_EQ(RunSass("FMUL R4, RZ, RZ").untried, "");
}

}  // namespace
}  // namespace warpsmith::oracles
