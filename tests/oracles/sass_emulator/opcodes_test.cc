// What single instructions compute, where their text does not say.

#include "tests/testing/sass_text.h"
#include "tests/testing/support.h"

namespace warpsmith {
namespace {

TEST(SassOpcodes, AnOrderOfOperandsThatNothingShowsIsNotGuessed) {
  const std::string pack = "UMOV UR4, 0x3f800000; UF2FP.PACK_AB.RZ UR5, UR4, ";
  EXPECT_EQ(WordsOf(RunSass(pack + "UR4; MOV R4, UR5"))[0], 0x3c003c00);
  EXPECT_EQ(RunSass(pack + "URZ; MOV R4, UR5").outcome, runtime::RunResult::kRefused);
}

TEST(SassOpcodes, ComputeWhatCompiledCodeCountsOn) {
  const std::vector<std::pair<std::string, uint32_t>> examples = {
      // The negation of zero carries.
      {"IADD3 RZ, P0, RZ, -RZ, RZ; IADD3.X R4, RZ, RZ, RZ, P0, !PT", 1},
      {"MOV R5, 0xffffffff; IADD3 RZ, P0, P1, R5, R5, R5; IADD3.X R4, RZ, RZ, RZ, P0, P1", 2},
      // The addend of .HI is a pair.
      {"MOV R6, 0xffffffff; MOV R7, 0x5; IMAD.HI.U32 R4, R7, 0x1, R6", 6},
      {"MOV R5, 0x3; LEA R4, -R5, 0x100, 0x4", 0xd0},
      {"MOV R5, 0x80000000; LEA.HI.SX32 R4, R5, RZ, 0x4", 0xfffffff8},
      {"MOV R5, 0x80000000; SHF.R.S32.HI R4, RZ, 0x40, R5", 0xffffffff},
      {"MOV R5, 0x1; SHF.L.W.U32 R4, R5, 0x21, RZ", 2},
      {"ISETP.LT.U32.AND P0, PT, RZ, 0x1, PT; ISETP.LT.AND.EX P0, PT, RZ, RZ, PT, P0; SEL R4, RZ, "
       "0x7, !P0",
       7},
      {"MOV R5, 0x8001; PRMT R4, R5, 0x9910, RZ", 0xffff8001},
      {"MOV R5, 0x12c; MOV R6, 0xab; I2IP.U8.S32.SAT R4, R5, 0x7, R6", 0xabff07},
      // The immediate of a 64-bit source is its upper word.
      {"I2F.U64 R4, 0x1", 0x4f800000},
      {"MOV R5, 0xffc00001; FADD R4, R5, RZ", 0x7fffffff},
      {"MOV R6, 0x1; MOV R7, 0x7ff00000; DADD R6, R6, RZ; MOV R4, R7", 0x7ff80000},
      {"MOV R5, 0x7fc00000; F2I.NTZ R4, R5", 0},
      {"MOV R5, 0xc0003c00; HADD2 R4, -|R5|.H1_H1, R5", 0xc400bc00},
      // A swizzle names the upper half first.
      {"MOV R5, 0x40003c00; HADD2 R4, RZ, R5.H0_NH1", 0x3c00c000},
      {"MOV R6, 0x0; MOV R7, 0x7ff80000; F2F.F32.F64 R4, -R6", 0x7fc00000},
      {"MOV R6, 0x0; MOV R7, 0x7ff80000; F2I.S8.F64 R4, R6", 0x80},
      {"MOV R5, 0x10005; VIMNMX.S16x2 RZ, P0, P1, R5, 0x30003, !PT; P2R R4, PR, RZ, 0x3", 1},
      {"MOV R5, 0x7fc00000; F2F.F64.F32 R6, -R5; MOV R4, R7", 0x7ff80000},
      {"MOV R5, -0x1; VIMNMX.RELU RZ, P0, P0, R5, RZ, PT; P2R R4, PR, RZ, 0x1", 0},
      // 1 and -2 in e4m3, each with a scale of its own.
      {"MOV R5, 0x38c0; MOV R6, 0x807e; F2FP.BF16.E4M3.UNPACK_B R4, R5, R6.H0", 0x4000bf80},
      {"MOV R5, 0x10005; VIMNMX.S16x2 RZ, P0, P0, R5, 0x30003, !PT; P2R R4, PR, RZ, 0x1", 1},
      {"MOV R5, 0x45; R2P PR, R5, 0x7f; P2R R4, PR, RZ, 0xf", 5},
      {"UMOV UR4, 0x3; UIADD3 UR4, UP0, UR4, -0x1, URZ; @UP0 UMOV UR4, 0x9; MOV R4, UR4", 9},
  };
  for (const auto& [body, word] : examples) {
    const runtime::RunResult result = RunSass(body);
    EXPECT_THAT(WordsOf(result), ::testing::ElementsAre(word)) << body << ": " << result.message;
    EXPECT_TRUE(result.others.empty()) << body;
  }
}

TEST(SassOpcodes, EachLaneOfAnAccessIsCheckedByItself) {
  using ::testing::HasSubstr;
  // Only the first lane stays in the buffer, or on a word's boundary.
  EXPECT_THAT(RunSass("IMAD.WIDE R6, R0, 0x4, R2; STG.E [R6.64], RZ", 2).message,
              HasSubstr("thread 1 writes 4 bytes"));
  EXPECT_THAT(RunSass("IADD3 R5, R0, 0x400, RZ; STS [R5], RZ", 2).message, HasSubstr("misaligned"));
  // Later lanes may lie before the first.
  EXPECT_THAT(
      WordsOf(RunSass(
          "IMAD R5, R0, -0x4, 0x408; STS [R5], R0; IMAD R5, R0, 0x4, 0x400; LDS R4, [R5]", 3)),
      ::testing::ElementsAre(2, 1, 0));
}

TEST(SassOpcodes, AnMbarrierEndsItsPhaseWithItsLastArrivalAndByte) {
  const std::string one_arrival =
      "UMOV UR4, 0x1ffffe; UMOV UR5, 0x7ffff800; SYNCS.EXCH.64 URZ, [URZ+0x400], UR4;"
      "MOV R5, 0x10; SYNCS.ARRIVE.TRANS64 RZ, [URZ+0x400], R5;";
  const std::string has_ended = "SYNCS.PHASECHK.TRANS64 P0, [URZ+0x400], RZ; SEL R4, RZ, 0x1, !P0";
  EXPECT_THAT(WordsOf(RunSass(one_arrival + has_ended)), ::testing::ElementsAre(0));
  EXPECT_THAT(WordsOf(RunSass(one_arrival + "SYNCS.ARRIVE.TRANS64.RED.A0TX RZ, [URZ+0x400], R5;" +
                              has_ended)),
              ::testing::ElementsAre(1));
}

}  // namespace
}  // namespace warpsmith
