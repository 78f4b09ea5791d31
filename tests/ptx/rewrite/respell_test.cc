#include "ptx/rewrite/respell.h"

#include "oracles/judge/subject.h"
#include "tests/testing/support.h"

namespace warpsmith::ptx {
namespace {

TEST(Respell, KeepsTheMeaningAndBuilds) {
  const std::string ptx = PtxKernel(R"(
    ld.global.b32 %r0, [%in];
    setp.eq.u32 %p0, %r0, 5;
    mov.f32 %r1, 0f3F800000;
    @%p0 add.s32 %r0, %r0, -2;
    @!%p0 lop3.b32 %r1, %r0, %r0, 9, 0xf0;
    st.global.v2.b32 [%out], {%r0, %r1};)");
  const ir::Launch launch{
      .kernel = "k",
      .arguments = {{ir::Argument::kBuffer, Bytes(8)}, {ir::Argument::kBuffer, {5, 0, 0, 0}}}};
  for (const Respelling& how : kRespellings) {
    const std::string respelled = Must(Respell(ptx, how));
    if (!how.Has(Respelling::kBranchAroundGuards) && !how.Has(Respelling::kHideOperands)) {
      EXPECT_EQ(respelled, ptx);
      continue;
    }
    EXPECT_EQ(respelled.find("@%p0 add") == std::string::npos,
              how.Has(Respelling::kBranchAroundGuards))
        << respelled;
    EXPECT_EQ(respelled.find("-2") == std::string::npos, how.Has(Respelling::kHideOperands))
        << respelled;
    EXPECT_EQ(ToHex(oracles::BitsOf(Must(oracles::ExpectedResults(respelled, {&launch, 1}))[0][0])),
              "030000000000803f");
    EXPECT_EQ(Must(RealCompiler().Assemble(respelled, {&ir::kPtxLanguage, ir::Level::kO0})).log,
              "");
  }
}

TEST(Respell, HidesWhatANarrowStoreTakes) {
  const std::string ptx =
      Must(Respell(PtxKernel("mov.b32 %r0, 0x1234; mov.b16 %h0, 0x56; st.global.b8 [%out], %r0; "
                             "st.global.v2.b8 [%out+2], {%h0, 7};"),
                   kRespellings[4]));
  EXPECT_THAT(ptx, Not(HasSubstr("[%out], %r0")));
  EXPECT_THAT(ptx, Not(HasSubstr("{%h0, 7}")));
  EXPECT_EQ(Must(RealCompiler().Assemble(ptx, {&ir::kPtxLanguage, ir::Level::kO0})).log, "");
  const ir::Launch launch{
      .kernel = "k",
      .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
  EXPECT_EQ(ToHex(oracles::BitsOf(Must(oracles::ExpectedResults(ptx, {&launch, 1}))[0][0])),
            "34005607");
}

TEST(Respell, ClearsTheTf32BitOnlyAfterAnotherType) {
  const auto respelled = [](const std::string& type) {
    return Must(
        Respell(PtxKernel("tensormap.replace.tile.elemtype.global.b1024.b32 [%out], " + type + ";"),
                kRespellings[0]));
  };
  EXPECT_THAT(respelled("7"), HasSubstr("7; red.global.and.b32 [%out+8], 0xfffeffff;"));
  EXPECT_EQ(Must(RealCompiler().Assemble(respelled("7"), {&ir::kPtxLanguage})).log, "");
  EXPECT_THAT(respelled("11"), Not(HasSubstr("red.")));
}

TEST(Respell, WritesOutAVideoInstructionUnderItsGuard) {
  const std::string ptx = Must(Respell(PtxKernel(R"(
    setp.eq.u64 %p0, %in, 0;
    @!%p0 vadd.u32.u32.u32.sat %r0, 0xffffffff, 2;
    @%p0 vmad.u32.u32.u32.shr7 %r0, %r0, 1, 0;
    st.global.b32 [%out], %r0;)"),
                                       kRespellings[2]));
  EXPECT_THAT(ptx, Not(HasSubstr("vadd")));
  EXPECT_EQ(Must(RealCompiler().Assemble(ptx, {&ir::kPtxLanguage})).log, "");
  const ir::Launch launch{
      .kernel = "k",
      .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
  EXPECT_EQ(ToHex(oracles::BitsOf(Must(oracles::ExpectedResults(ptx, {&launch, 1}))[0][0])),
            "ffffffff");
}

TEST(Respell, ALoopOfSwapsDoesWhatTheAtomicDid) {
  const std::string ptx = Must(Respell(PtxKernel(R"(
    setp.eq.u64 %p0, %in, 0;
    @!%p0 atom.max.s64 %q0, [%in], 9;
    @%p0 red.xor.b64 [%in], 1;
    st.global.b64 [%out], %q0;)"),
                                       kRespellings[1]));
  EXPECT_THAT(ptx, Not(HasSubstr("atom.max")));
  EXPECT_EQ(Must(RealCompiler().Assemble(ptx, {&ir::kPtxLanguage})).log, "");
  const ir::Launch launch{.kernel = "k",
                          .arguments = {{ir::Argument::kBuffer, Bytes(8)},
                                        {ir::Argument::kBuffer, LittleEndianBytes(5, 8)}}};
  const oracles::Buffers buffers = Must(oracles::ExpectedResults(ptx, {&launch, 1}))[0];
  EXPECT_EQ(oracles::BitsOf(buffers[0]), LittleEndianBytes(5, 8));
  EXPECT_EQ(oracles::BitsOf(buffers[1]), LittleEndianBytes(9, 8));
}

}  // namespace
}  // namespace warpsmith::ptx
