// ExpectResult and ExpectRefusal also give their kernel to ptxas, to show that it is valid PTX.

#include <algorithm>

#include "oracles/judge/subject.h"
#include "ptx/rewrite/edit.h"
#include "ptx/rewrite/respell.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::ptx {
namespace {

class PtxGrammar : public ::testing::Test {
 protected:
  // %r0 starts out as 10, and the result is what %r1 holds at the end.
  static std::string Text(const std::string& body, const std::string& outside = "") {
    std::string text =
        PtxKernel(Cat("ld.global.u32 %r0, [%in]; ", body, " st.global.u32 [%out], %r1;"));
    return text.insert(text.find(".visible"), outside + " ");
  }

  static absl::StatusOr<uint64_t> Emulated(const std::string& text, uint32_t threads = 1) {
    const ir::Launch launch{.kernel = "k",
                            .block = {threads, 1, 1},
                            .arguments = {{ir::Argument::kBuffer, Bytes(4)},
                                          {ir::Argument::kBuffer, {10, 0, 0, 0, 20, 0, 0, 0}}}};
    ASSIGN_OR_RETURN(const std::vector<oracles::Buffers> results,
                     oracles::ExpectedResults(text, {&launch, 1}));
    for (const oracles::Cell& cell : results[0][0]) {
      if (cell.open != 0) return absl::UnknownError("the result is open");
    }
    return ReadLittleEndian(oracles::BitsOf(results[0][0]));
  }

  void ExpectValid(const std::string& text) const {
    const runtime::Compiled compiled =
        Must(compiler_.Assemble(text, {&ir::kPtxLanguage, ir::Level::kO0}));
    EXPECT_TRUE(compiled.ok()) << text << compiled.log;
  }

  void ExpectResult(uint64_t result, const std::string& body, const std::string& outside = "") {
    ExpectValid(Text(body, outside));
    const absl::StatusOr<uint64_t> emulated = Emulated(Text(body, outside));
    ASSERT_TRUE(emulated.ok()) << body << outside << emulated.status();
    EXPECT_EQ(*emulated, result) << body << outside;
  }

  void ExpectRefusal(const std::string& name, const std::string& body,
                     const std::string& outside = "") {
    ExpectValid(Text(body, outside));
    const absl::Status status = Emulated(Text(body, outside)).status();
    EXPECT_TRUE(absl::IsUnimplemented(status)) << body << outside << status;
    EXPECT_THAT(status.ToString(), ::testing::AllOf(HasSubstr(name), HasSubstr("line ")));
  }

  routes::ToolchainCompiler compiler_ = RealCompiler();
};

TEST_F(PtxGrammar, AnOffsetIsAddedToARegisterInItsOwnWidth) {
  ExpectResult(26, "mul.lo.u32 %r1, %r0+3, 2;");
  ExpectResult(18, "mov.b32 %r1, %r0+1<<3;");
  ExpectResult(0, "cvt.u64.u32 %q0, %r0+-11; mov.b64 {_, %r1}, %q0;");
  ExpectResult(7, "mov.u32 %r1, %laneid+7;");
  ExpectResult(15,
               "mov.b32 %r1, 0; L: mov.b32 %r1, %r1+5; setp.lt.u32 %p0, %r1+1, 12; @%p0 bra L;");
  ExpectResult(20, "ld.global.u32 %r1, [%in+3*2-2];");
}

TEST_F(PtxGrammar, LiteralsTakeTheInstructionsType) {
  ExpectResult(0x40400000, "mov.f32 %r1, 1.5*2.0;");
  ExpectResult(0xffc091a0, "mov.f32 %r1, 0dFFF8123400000000;");
  ExpectResult(1, "bar.red.popc.u32 %r1, 0, 2;");
  ExpectResult(1, "vote.sync.ballot.b32 %r1, 2, 1;");
  ExpectResult(6, "selp.b32 %r1, 5, 6, !1;");
  ExpectResult(20, "shl.b32 %r1, %r0, 0x100000001;");
  ExpectResult(0xffffffc8, "cvt.s32.s8 %r1, 200;");
  EXPECT_THAT(ErrorOf(Emulated(Text("mov.f32 %r1, 1;"))), HasSubstr("where a float is wanted"));
}

TEST_F(PtxGrammar, AMatrixTakesOnlyLiteralsOfItsOwnWidth) {
  const auto with = [](const std::string& accumulator) {
    return Text(
        Cat(".reg .f32 f; mov.f32 f, 1.0; mov.b32 %r5, 0;"
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r1, %r2, %r3, %r4},"
            "{%r5, %r5}, {%r5}, {",
            accumulator, ", f, f, f};"));
  };
  EXPECT_EQ(Must(Emulated(with("0f40400000"), 32)), 0x40400000);
  ExpectValid(with("3.0"));
  EXPECT_THAT(ErrorOf(Emulated(with("3.0"), 32)), HasSubstr("lacks an f64 literal"));
}

TEST_F(PtxGrammar, VectorRegistersHaveLanes) {
  const std::string load = ".reg .v2 .b32 v<2>; ld.global.v2.b32 v0, [%in];";
  ExpectResult(10, load + "sub.u32 %r1, v0.y, v0.r;");
  ExpectResult(10, load + "mov.v2.b32 v0, {v0.y, v0.x}; mov.b32 %r1, v0.g;");
  ExpectResult(20, load + "mov.v2.b32 v1, v0; mov.b64 %q0, v1; mov.b64 {_, %r1}, %q0;");
  ExpectResult(10, "{ .reg .v2 .b32 %r0; mov.b32 %r0.x, 3; } mov.b32 %r1, %r0;");
  ExpectResult(1, "mov.u32 %r1, %ntid.g; mov.u32 %r2, %ntid.w; add.u32 %r1, %r1, %r2;");
}

TEST_F(PtxGrammar, ArraysAreIndexedByElement) {
  const std::string array = ".global .u16 a[010] = {1, 2, 3, 2*2};";
  ExpectResult(3, "ld.global.u16 %r1, a[2];", array);
  ExpectResult(4, "ld.global.u16 %r1, a[%r0+-7];", array);
  ExpectResult(0, "mov.u64 %q0, a[7]; ld.global.u16 %r1, [%q0];", array);
  ExpectResult(
      10, ".local .u32 b[4]; mov.u64 %q0, 3; st.local.u32 b[%q0], %r0; ld.local.u32 %r1, [b+12];");
}

TEST_F(PtxGrammar, InitialisersNestAndHoldAddresses) {
  const std::string load = "ld.global.u32 %r1, [a+4];";
  ExpectResult(3, load, ".global .u16 a[][2] = {{1, 2}, {3}};");
  ExpectResult(0x40003, load, ".global .v2 .u16 a[2] = {{1, 2}, {3, 4}};");
  ExpectResult(7, load, ".global .u32 b = 1, a[2] = {2, 3+4};");
  ExpectResult(0x12, load, ".global .u32 a[2] = {0, 0xff00(0x1234)};");
  ExpectResult(5, load, ".extern .global .u32 a[]; .visible .global .u32 a[2] = {4, 5};");
  ExpectResult(5, load, ".visible .global .u32 a[2] = {4, 5}; .extern .global .u32 a[2];");
  const std::string follow = "ld.global.u64 %q0, [p]; ld.u32 %r1, [%q0];";
  const std::string target = ".global .u32 t[2] = {8, 9};";
  ExpectResult(9, follow, target + ".global .u64 p = generic(t)+4;");
  std::string bytes;
  for (int i = 0; i < 8; ++i)
    Append(bytes, i > 0 ? ", " : "", "0xff", std::string(size_t{2} * i, '0'), "(generic(t)+4)");
  ExpectResult(9, follow, Cat(target, ".global .align 8 .u8 p[8] = {", bytes, "};"));
}

TEST_F(PtxGrammar, AnExternVariableIsTheOneThatAnotherUnitDefines) {
  const std::string user = Text("ld.global.u32 %r1, [a];", ".extern .global .u32 a;");
  EXPECT_THAT(ErrorOf(Emulated(user)), HasSubstr("open"));
  EXPECT_EQ(Must(Emulated(user + ".version 8.4 .target sm_90a .visible .global .u32 a = 6;")), 6);
}

TEST_F(PtxGrammar, NamesResolveAsInPtxas) {
  ExpectResult(10, "mov.b32 %r1, 5; mov.b32 %r01, %r0;");
  ExpectResult(4, ".reg .b32 x<20>; { .reg .b32 x1<4>; mov.b32 x12, 4; } mov.b32 %r1, x12;");
  ExpectResult(10, "{ mov.b32 %r1, %r0; .reg .b32 %r0; mov.b32 %r0, 3; }");
  ExpectResult(
      2, "T: .branchtargets L<2>; mov.b32 %r1, 1; brx.idx %r1, T; L0: trap; L1: mov.b32 %r1, 2;");
}

TEST_F(PtxGrammar, LayoutAndDirectivesChangeNothing) {
  ExpectResult(7, "mov .b32%r1,\n# 4 \"a.ptx\" 1\n7;");
  ExpectResult(7, ".loc 1 2\n3 mov.b32 %r1, 7;", "#line 9 \"a.ptx\"\n.file 1 \"a.cu\", 0, 0");
  ExpectResult(7, "ld.global.u32 %r1, [a];", ".visible.global.u32 a=7; .align 8 .const .b8 b;");
  ExpectResult(7, ".extern .func g(); .reg .align 4 .b32 x; .target sm_90a mov.b32 %r1, 7;");
  ExpectResult(9, "call (%r1), f, (2*4);",
               ".func (.reg .b32 y) f(.reg .b32 x) { add.u32 y, x, 1; ret; }");
}

TEST_F(PtxGrammar, TheRestIsRefusedByName) {
  ExpectRefusal("-%r0", "vmad.s32.s32.s32 %r1, -%r0, %r0, %r0;");
  ExpectRefusal("%r0.b1", "vadd.s32.s32.s32 %r1, %r0.b1, %r0;");
  ExpectRefusal("f32 literal", "mov.f64 %q0, 0f3FC00000; mov.b32 %r1, 0;");
  ExpectRefusal("unified", "ld.global.u32 %r1, [%in].unified;");
  ExpectRefusal("x<N>", ".local .b32 x<4>;");
  ExpectRefusal("of vectors", "ld.global.u32 %r1, a[1];", ".global .v2 .u32 a[2];");
  ExpectRefusal("not full", "", ".global .u32 a[2][2] = {{1}, {2}};");
  ExpectRefusal("vector", "", ".func f(.reg .v2 .b32 x) { ret; }");
}

TEST_F(PtxGrammar, TextThatIsNearlyPtxGetsItsMend) {
  EXPECT_THAT(ErrorOf(ReadModule("\nFatbin ptx code:\n====\n" + Text(""))),
              HasSubstr("line 2: this is cuobjdump's listing"));
  EXPECT_THAT(ErrorOf(ReadModule(Text("", "#define N 4\n"))), HasSubstr("cpp -P"));
}

TEST_F(PtxGrammar, AnInstructionKeepsItsSourcePosition) {
  const Module module =
      Must(ReadModule(Text(".loc 2 17 3 mov.b32 %r1, 7;", ".file 2 \"src/a.cu\"")));
  const std::vector<Instruction>& instructions = module.functions[0].instructions;
  EXPECT_EQ(instructions[2].source.line, 0);
  EXPECT_EQ(instructions[3].source.line, 17);
  EXPECT_EQ(module.FileName(instructions[3].source.file), "src/a.cu");
}

TEST_F(PtxGrammar, RespellingAndEditingKeepTheResult) {
  const std::string text = Text(
      ".reg .v2 .b32 v; .local .v2 .b32 m; .reg .b32 idle; T: .branchtargets L<1>;"
      "ld.global.v2.b32 v, [%in]; st.local.v2.b32 [m], v; ld.local.u32 %r2, [m+2*2];"
      "mov.b32 %r3, 0; brx.idx %r3, T; L0: mov.b32 %r4, 1; mad.lo.u32 %r1, v.x, 1<<1, %r2+1;");
  for (const Respelling& how : kRespellings) {
    const std::string respelled = Must(Respell(text, how));
    ExpectValid(respelled);
    EXPECT_EQ(Must(Emulated(respelled)), 41) << how.name;
  }
  const PtxText ptx = Must(PtxText::Read(text));
  for (const Edit& edit : {ptx.DeadCode(), ptx.Unused("k")}) {
    EXPECT_FALSE(edit.empty());
    ExpectValid(ptx.With(edit));
    EXPECT_EQ(Must(Emulated(ptx.With(edit))), 41);
  }
}

TEST_F(PtxGrammar, RespellingAddsToAnOffsetThatIsAnExpression) {
  const std::string text = Text("tensormap.replace.tile.elemtype.global.b1024.b32 [%out+1<<7], 7;");
  const auto* how = std::ranges::find_if(
      kRespellings, [](const Respelling& one) { return one.Has(Respelling::kClearTf32); });
  EXPECT_THAT(Must(Respell(text, *how)), HasSubstr("[%out+136]"));
}

TEST_F(PtxGrammar, ManyNamesOfEachKindStayApart) {
  constexpr int kCount = 10'000;
  std::string outside;
  std::string body = Cat(".reg .b32 x<", kCount + 1, ">; mov.b32 x0, 0;");
  for (int i = 0; i < kCount; ++i) {
    Append(outside, ".global .u32 g", i, " = ", i, "; .func f", i, "() { ret; }\n");
    Append(body, "{ .reg .b32 t; ld.global.u32 t, [g", i, "]; add.u32 x", i + 1, ", x", i, ", t;");
    Append(body, "call f", i, "; bra L", i, "; } trap; L", i, ":\n");
  }
  EXPECT_EQ(Must(Emulated(Text(Cat(body, "mov.b32 %r1, x", kCount, ";"), outside))),
            kCount * (kCount - 1) / 2);
}

}  // namespace
}  // namespace warpsmith::ptx
