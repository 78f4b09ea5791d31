#include "oracles/sass_emulator/decode/decoder.h"

#include "tests/testing/support.h"

namespace warpsmith::oracles::sass {
namespace {

TEST(SassDecoder, PutsEachOperandInItsPlace) {
  const Instruction sum =
      Decoder().Decode("@!UP1 IADD3 R4, P2, -R5.reuse, c[0x3] [0x10], ~UR6", 0, 0);
  ASSERT_NE(sum.meaning, nullptr);
  EXPECT_TRUE(sum.guard.inverted);
  EXPECT_EQ(sum.guard.slot, SlotOf(1, true));
  EXPECT_EQ(sum.operands[1].slot, SlotOf(2, false));
  EXPECT_EQ(sum.operands[2].kind, Operand::kAbsent);
  EXPECT_TRUE(sum.operands[3].negated);
  EXPECT_EQ(sum.operands[4].bank, 3);
  EXPECT_EQ(sum.operands[4].value, 0x10);
  EXPECT_TRUE(sum.operands[5].inverted);
}

TEST(SassDecoder, AFloatComesFromTheWordAsItsTextHidesAPayload) {
  const Decoder decoder;
  EXPECT_EQ(decoder.Decode("FSEL R1, R2, +QNAN , P0", 0, 0x7fc01234).operands[2].value, 0x7fc01234);
  const Instruction halves = decoder.Decode("HFMA2 R7, -RZ, RZ, 1.5e-05, -SNAN", 0, 0x00fcfc01);
  ASSERT_EQ(halves.operands.size(), 4);
  EXPECT_EQ(halves.operands[3].value, 0x00fcfc01);
}

TEST(SassDecoder, ATargetCountsFromItsBranch) {
  EXPECT_EQ(Decoder().Decode("BRA 0x100", 0x140, 0).operands[1].value, uint64_t{0} - 0x40);
}

TEST(SassDecoder, GuessesNothing) {
  const Decoder decoder;
  for (const char* text :
       {"", "@P0", ".", "UTCHMMA R1, R2", "FADD.FMZ R1, R2, R3", "FADD R1, R2",
        "FADD R1, R2, R3, R4", "FADD R1, ~R2, R3", "FADD R1, R2.H0_H0, R3", "HADD2 R1, R2.F32, R3",
        "LOP3.LUT R1, -R2, R3, R4, 0xc0, !PT", "MOV R1, R255", "MOV R1, cx[UR4][0x0]",
        "S2R R1, SR_VIRTID", "LDS R1, [R2", "IMNMX R1, P0, PT, R2, R3, PT", "@R1 EXIT"}) {
    EXPECT_EQ(decoder.Decode(text, 0, 0).meaning, nullptr) << text;
  }
}

}  // namespace
}  // namespace warpsmith::oracles::sass
