#include "absl/strings/str_format.h"
#include "oracles/judge/reference.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

// The bits of %r0, and after a slash those that are open.
std::string Result(const std::string& body, const std::string& build = "") {
  const ir::Launch launch{
      .kernel = "k",
      .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
  const ir::Value value = LoadValue(
      Must(ExpectedResults(PtxKernel(body + "st.global.b32 [%out], %r0;"), {&launch, 1},
                           LeewayOfFile(Must(routes::ParseBuild(ir::BuildWords(build))))))[0][0],
      0, 4);
  return absl::StrFormat("%08x/%x", value.bits, value.open);
}

TEST(Leeway, AnApproximateResultIsOpenWithinItsBound) {
  EXPECT_EQ(Result("div.full.f32 %r0, 1.0, 3.0;"), "3eaaaaab/7");
  EXPECT_EQ(Result("div.full.f32 %r0, 0.0, 3.0;"), "00000000/0");
  EXPECT_EQ(Result("div.approx.f32 %r0, 1.0, 0f7F000000;"), "00400000/ffffffff");
  EXPECT_EQ(Result("ex2.approx.ftz.f32 %r0, -500.0;"), "00000000/0");
  EXPECT_EQ(Result("sin.approx.f32 %r0, 1e6;").substr(8), "/ffffffff");
}

// An open payload may have no bit in the upper word, which is then that of an infinity.
TEST(Leeway, AnApproximationThatReadsHalfOfAnOpenNanIsOpen) {
  const std::string rest =
      "copysign.f64 d, d, d; rsqrt.approx.ftz.f64 d, d; mov.b64 {%r1, %r0}, d;";
  EXPECT_EQ(Result(".reg .b64 d; mov.b64 d, 0x7ff8000000000001;" + rest).substr(8), "/ffffffff");
}

TEST(Leeway, ARangeThatRoundsToOneValueIsKnownAgain) {
  EXPECT_EQ(Result("div.full.f32 %r1, 1.0, 3.0; cvt.rn.f16x2.f32 %r0, %r1, %r1;"), "35553555/0");
  EXPECT_EQ(
      Result("div.full.f32 %r1, 1.0, 3.0; setp.lt.f32 %p0, %r1, 0.5; selp.b32 %r0, 1, 0, %p0;"),
      "00000001/0");
  // The ends are both unequal to a value between them.
  EXPECT_EQ(
      Result(
          "div.full.f32 %r1, 1.0, 3.0; setp.eq.f32 %p0, %r1, 0f3EAAAAAB; selp.b32 %r0, 1, 0, %p0;"),
      "00000001/1");
  EXPECT_EQ(Result("div.full.f32 %r1, 9.0, 3.0; cvt.rzi.s32.f32 %r0, %r1;"), "00000003/1");
}

TEST(Leeway, FlushingOpensOnlyWhatASubnormalCanChange) {
  EXPECT_EQ(Result("mul.rn.f32 %r0, 0f00000003, 1.0;"), "00000003/0");
  EXPECT_EQ(Result("mul.rn.f32 %r0, 0f00000003, 1.0;", "--ftz=true"), "00000003/3");
  EXPECT_EQ(Result("add.rn.f32 %r0, 0f00000003, 1.0;", "--ftz=true"), "3f800000/0");
}

TEST(Leeway, FusingOpensOnlyTheSumOfAnInexactProduct) {
  const std::string inexact =
      "mul.f32 %r1, 0f3EAAAAAB, 3.0; neg.f32 %r1, %r1; st.global.b32 [%out], %r1; ld.global.b32 "
      "%r1, [%out];";
  EXPECT_EQ(Result(inexact + "add.f32 %r0, %r1, 1.0;", "ptx"), "00000000/0");
  EXPECT_EQ(Result(inexact + "add.f32 %r0, %r1, 1.0;", "ptx --fmad=true"), "00000000/ffffffff");
  EXPECT_EQ(Result(inexact + "add.rn.f32 %r0, %r1, 1.0;", "ptx --fmad=true"), "00000000/0");
  EXPECT_EQ(Result(inexact + "mov.b32 %r0, %r1;", "ptx --fmad=true"), "bf800000/0");
  EXPECT_EQ(Result("mul.f32 %r1, 1.5, 3.0; add.f32 %r0, %r1, 0.5;", "ptx --fmad=true"),
            "40a00000/0");
}

TEST(Leeway, AFlushedProductMayBeScaledFirst) {
  const std::string scaled = "mul.ftz.f32 %r1, 0f00800000, 0.5; mul.ftz.f32 %r0, %r1, 8.0;";
  EXPECT_EQ(Result(scaled, "ptx"), "00000000/0");
  EXPECT_EQ(Result(scaled, "ptx --fmad=true"), "00000000/ffffffff");
}

TEST(Leeway, AProductThatOverflowsMayBeScaledFirstWhateverTheScalingNames) {
  const std::string halved = " %r1, 0f7F000000, 3.0; mul.rn.f32 %r0, %r1, 0.5;";
  EXPECT_EQ(Result("mul.f32" + halved, "ptx --fmad=true"), "7f800000/ffffffff");
  EXPECT_EQ(Result("mul.rn.f32" + halved, "ptx --fmad=true"), "7f800000/0");
  EXPECT_EQ(Result("mul.f32 %r1, 0f3EAAAAAB, 3.0; mul.rn.f32 %r0, %r1, 0.5;", "ptx --fmad=true"),
            "3f000000/0");
}

TEST(Leeway, OptionsReachOnlyWhatIsWrittenInCpp) {
  const auto open_bits = [](const std::string& statement) {
    ir::Case test =
        CaseOf("var x: f32\nload x, in[0]\n" + statement + "\nstore out[0], x", "0000803f");
    test.build = Must(routes::ParseBuild({"--prec-div=false"}));
    return LoadValue(Must(ExpectedResults(test))[0][0], 0, 4).open;
  };
  EXPECT_EQ(open_bits("div.rn.f32 x, x, 0x40400000"), 7);
  EXPECT_EQ(open_bits("div.rn.f32 x, x, 0x40400000 style 1"), 0);  // __fdiv_rn
  EXPECT_EQ(open_bits("div.rn.f32 x, x, 0x40400000 style 1000"), 0);
}

}  // namespace
}  // namespace warpsmith::oracles
