#include "ptx/rewrite/hide.h"

#include "oracles/judge/subject.h"
#include "tests/testing/support.h"

namespace warpsmith::ptx {
namespace {

PtxText Kernel() {
  return Must(PtxText::Read(PtxKernel(R"(
    add.s64 %in, %in, 4;
    ld.global.b32 %r0, [%in];
    setp.eq.u32 %p0, %r0, 5;
    mov.f32 %r1, 1.5;
    @%p0 add.s32 %r0, %r0, -2;
    @!%p0 lop3.b32 %r1, %r0, %r0, 9, 0xf0;
    cvt.u16.u32 %h0, %r0;
    mov.b32 %r2, {%h0, 7};
    mul.wide.u32 %q0, %r2, %r1;
    st.global.v2.b32 [%out], {%r0, %r1};
    st.global.b64 [%out+8], %q0;)")));
}

size_t LineOf(const PtxText& ptx, std::string_view opcode) {
  const auto opcode_of = [](const PtxText::Line& line) { return line.instruction->opcode; };
  return std::ranges::find(ptx.lines(), opcode, opcode_of) - ptx.lines().begin();
}

TEST(Hide, EveryEditKeepsTheResultAndBuilds) {
  const PtxText ptx = Kernel();
  const std::vector<ir::Launch> launches = {
      {.kernel = "k",
       .arguments = {{ir::Argument::kBuffer, Bytes(16)},
                     {ir::Argument::kBuffer, {0, 0, 0, 0, 5, 0, 0, 0}}}}};
  const Bytes right = oracles::BitsOf(Must(oracles::ExpectedResults(ptx.text(), launches))[0][0]);
  const routes::ToolchainCompiler compiler = RealCompiler();
  std::map<Hiding::Kind, int> counts;
  for (size_t line = 0; line < ptx.lines().size(); ++line) {
    for (const Hiding& hiding : HidingsOf(ptx, line)) {
      ++counts[hiding.kind];
      const std::string edited = ptx.With(hiding.edit);
      EXPECT_EQ(oracles::BitsOf(Must(oracles::ExpectedResults(edited, launches))[0][0]), right)
          << edited;
      EXPECT_EQ(Must(compiler.Assemble(edited, {&ir::kPtxLanguage})).log, "") << edited;
    }
  }
  EXPECT_EQ(counts, (std::map<Hiding::Kind, int>{
                        {Hiding::kRegister, 14}, {Hiding::kConstant, 6}, {Hiding::kGuard, 2}}));
}

TEST(Hide, ARegisterComesFromItsWritersBackToOneWithNoGuard) {
  const PtxText ptx = Kernel();
  EXPECT_THAT(HidingsOf(ptx, LineOf(ptx, "cvt.u16.u32")).at(0).producers,
              ::testing::ElementsAre(LineOf(ptx, "add.s32"), LineOf(ptx, "ld.global.b32")));
}

TEST(Hide, WhatOnlyMakesAnAddressCarriesNoValue) {
  const PtxText ptx = Kernel();
  const std::vector<bool> carries = CarryValues(ptx);
  EXPECT_FALSE(carries[LineOf(ptx, "add.s64")]);
  EXPECT_TRUE(carries[LineOf(ptx, "setp.eq.u32")]);
}

}  // namespace
}  // namespace warpsmith::ptx
