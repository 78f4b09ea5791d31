#include "oracles/ptx_emulator/emulator.h"

#include "absl/strings/str_replace.h"
#include "generators/program/generate.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "routes/print/launches.h"
#include "routes/ptx/print.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

// The output in hex, or the error. `before` goes ahead of the kernel.
std::string Output(const std::string& body, int bytes = 4, uint32_t threads = 1,
                   const std::string& before = "") {
  std::string ptx = PtxKernel(body);
  ptx.insert(ptx.find(".visible"), before);
  const ir::Launch launch{.kernel = "k",
                          .block = {threads, 1, 1},
                          .arguments = {{ir::Argument::kBuffer, Bytes(bytes)},
                                        {ir::Argument::kBuffer, {0x80, 1, 2, 3}}}};
  const auto expected = ExpectedResults(ptx, {&launch, 1});
  return expected.ok() ? MaskedHex((*expected)[0][0], BitsOf((*expected)[0][0]))
                       : ErrorOf(expected);
}

constexpr const char* kOwnByte = "mov.u32 %r0, %tid.x; mad.wide.u32 %out, %r0, 1, %out;\n";

TEST(Emulator, ExtendsNarrowLoadsByTheirType) {
  EXPECT_EQ(
      Output(
          "ld.global.s8 %r0, [%in]; ld.global.u8 %r1, [%in]; st.global.v2.b32 [%out], {%r0, %r1};",
          8),
      "80ffffff80000000");
}

TEST(Emulator, CarriesAndBorrows) {
  EXPECT_EQ(Output("add.cc.u32 %r0, 0xffffffff, 2; addc.cc.u32 %r1, 0xffffffff, 0; addc.u32 %r2, "
                   "0, 0; sub.cc.u32 %r3, 0, 1;"
                   "subc.u32 %r3, 5, 1; st.global.v4.b32 [%out], {%r0, %r1, %r2, %r3};",
                   16),
            "01000000000000000100000003000000");
  EXPECT_EQ(Output("mad.lo.cc.u32 %r0, -1, -1, -1; madc.hi.u32 %r1, -1, -1, 0; st.global.v2.b32 "
                   "[%out], {%r0, %r1};",
                   8),
            "00000000ffffffff");
}

TEST(Emulator, AComparisonMayWriteTwoPredicates) {
  const std::string store =
      "selp.b32 %r1, 1, 0, %p0; @%p1 add.s32 %r1, %r1, 2; st.global.b32 [%out], %r1;";
  EXPECT_EQ(Output("setp.lt.s32 %p0|%p1, 2, 1;" + store), "02000000");
  EXPECT_EQ(
      Output("mov.b32 %r0, 0x3c003c00; mov.b32 %r2, 0; setp.gt.f16x2 %p0|%p1, %r0, %r2;" + store),
      "03000000");
}

TEST(Emulator, ComparesInFormsThatNoOpHas) {
  const std::vector<std::pair<std::string, std::string>> examples = {
      {"set.equ.ftz.f32.f32 %r1, 0f00000001, 0f80000000", "0000803f"},
      {"set.hi.s32.u32 %r1, -1, 1", "ffffffff"},
      {"set.ne.xor.u32.b32 %r1, 1, 2, %p0", "00000000"},
      {"set.ne.xor.u32.b32 %r1, 1, 2, !%p0", "ffffffff"},
      // The lower lane is subnormal, and the upper is 1.
      {"set.gt.ftz.f16x2.f16x2 %r1, %r0, %r2", "0000003c"},
      {"set.le.and.ftz.s32.f16x2 %r1, %r0, %r2, %p0", "ffff0000"},
      {"mov.b32 %r1, 7; @!%p0 set.hi.s32.u32 %r1, -1, 1", "07000000"},
      {"setp.lo.and.u32 %p0, 1, -1, %p0; selp.b32 %r1, 5, 6, %p0", "05000000"}};
  for (const auto& [instruction, output] : examples) {
    EXPECT_EQ(Output("mov.b32 %r0, 0x3c000001; mov.b32 %r2, 0; setp.eq.s32 %p0, 0, 0;" +
                     instruction + "; st.global.b32 [%out], %r1;"),
              output)
        << instruction;
  }
}

TEST(Emulator, PassesRegistersToFunctions) {
  EXPECT_EQ(Output("call (%r0), twice, (21); st.global.b32 [%out], %r0;", 4, 1,
                   ".func (.reg .b32 %y) twice(.reg .b32 %x) { add.s32 %y, %x, %x; ret; }"),
            "2a000000");
}

TEST(Emulator, WhatItCannotReadMattersOnlyWhereItIsUsed) {
  const std::string table = ".func f() { ret; } .global .u64 table[2] = {f, 0};";
  EXPECT_EQ(Output(".reg .v4 .f32 v; .reg .b128 w; st.global.b32 [%out], 1;", 4, 1, table),
            "01000000");
  EXPECT_EQ(Output("ld.global.b64 %q0, [table]; st.global.b64 [%out], %q0;", 8, 1, table),
            "????????????????");
}

TEST(Emulator, DivergentThreadsLoopAndMeetAgain) {
  EXPECT_EQ(Output(std::string(kOwnByte) +
                       "mov.b32 %r1, 0; L: add.s32 %r1, %r1, 16; sub.s32 %r0, %r0, 1;"
                       "setp.ge.s32 %p0, %r0, 0; @%p0 bra L; st.global.b8 [%out], %r1;",
                   4, 4),
            "10203040");
}

TEST(Emulator, ABarrierOrdersSharedMemory) {
  EXPECT_EQ(Output(std::string(kOwnByte) +
                       ".shared .b8 s[4]; mov.u32 %r1, s; add.u32 %r2, %r1, %r0;"
                       "setp.lt.u32 %p0, %r0, 2; @%p0 bra LATE; st.shared.b8 [%r2], %r0;"
                       "SYNC: bar.sync 0; xor.b32 %r2, %r2, 3; ld.shared.b8 %r3, [%r2]; "
                       "st.global.b8 [%out], %r3; ret;"
                       "LATE: st.shared.b8 [%r2], %r0; bra SYNC;",
                   4, 4),
            "03020100");
}

TEST(Emulator, CallsFunctionsAndReadsTables) {
  EXPECT_EQ(Output("{ .param .b32 a; .param .b32 r; st.param.b32 [a], 1; call.uni (r), pick, (a); "
                   "ld.param.b32 %r0, [r]; }"
                   "st.global.b32 [%out], %r0;",
                   4, 1,
                   ".const .b8 table[2] = {5, 6};\n.func (.param .b32 y) pick(.param .b32 x) { "
                   ".reg .b32 %i; .reg .b64 %a;"
                   "ld.param.b32 %i, [x]; mov.u64 %a, table; mad.wide.u32 %a, %i, 1, %a; "
                   "ld.const.u8 %i, [%a]; st.param.b32 [y], %i; ret; }\n"),
            "06000000");
}

TEST(Emulator, AnAccessOutsideAParameterIsUndefined) {
  const auto with = [](const std::string& store, const std::string& load) {
    return Output(
        "{ .param .align 16 .b8 a[2]; .param .b32 r; " + store +
            "; call.uni (r), take, (a); ld.param.b32 %r0, [r]; } st.global.b32 [%out], %r0;",
        4, 1,
        ".func (.param .b32 y) take(.param .align 16 .b8 x[2]) { .reg .b32 %i; " + load +
            "; st.param.b32 [y], %i; ret; }\n");
  };
  EXPECT_EQ(with("st.param.v2.b8 [a], {1, 2}", "ld.param.u8 %i, [x+1]"), "02000000");
  for (const char* store : {"st.param.b32 [a], 1", "st.param.v4.b8 [a], {1, 2, 3, 4}",
                            "st.param.b8 [a+2], 1", "st.param.b8 [a+-1], 1"})
    EXPECT_THAT(with(store, "ld.param.u8 %i, [x]"), HasSubstr("outside its variable")) << store;
  EXPECT_THAT(with("st.param.b16 [a], 1", "ld.param.u8 %i, [x+16]"),
              HasSubstr("outside its variable"));
  // A widened load finds nothing written in the padding.
  EXPECT_EQ(with("st.param.b16 [a], 1", "ld.param.b32 %i, [x]"), "0100????");
}

TEST(Emulator, NoAccessRunsFromOneVariableIntoTheNext) {
  for (const std::string space : {"local", "shared"}) {
    // The pointer to the middle one of three goes through memory.
    const auto with = [&](const std::string& access) {
      return Output(absl::StrReplaceAll(
          Cat(".SPACE .b64 a; .SPACE .b32 b[2]; .SPACE .b32 c[8]; st.SPACE.b64 [a], 0;"
              "st.SPACE.b32 [b], 1; st.SPACE.b32 [b+4], 2; st.SPACE.b32 [c], 3; mov.b32 %r0, 0;"
              "cvta.SPACE.u64 %q0, b; st.SPACE.b64 [a], %q0; ld.SPACE.b64 %q1, [a];"
              "setp.ne.u32 %p0, 0, 0;",
              access, "; st.global.b32 [%out], %r0;"),
          {{"SPACE", space}}));
    };
    EXPECT_EQ(with("ld.b32 %r0, [%q1+4]"), "02000000");
    EXPECT_EQ(with("add.u64 %q1, %q1, -64; ld.b32 %r0, [%q1+64]"), "01000000");
    EXPECT_EQ(with("@%p0 st.SPACE.b32 [b+8], 2"), "00000000");
    for (const char* access :
         {"st.SPACE.b32 [b+8], 2", "ld.b32 %r0, [%q1+8]", "st.b32 [%q1+-4], 0",
          "atom.add.u32 %r0, [%q1+8], 1", "mov.u32 %r1, a; ld.SPACE.b32 %r0, [%r1+16]",
          "mov.u32 %r1, b; st.SPACE.v4.b32 [%r1+8], {0, 0, 0, 0}"})
      EXPECT_THAT(with(access), HasSubstr(Cat("in ", space, " memory"))) << access;
  }
}

TEST(Emulator, NoAccessSkipsSharedVariablesToLandInAnother) {
  constexpr int kVariables = 40;
  std::string all;
  for (int i = 0; i < kVariables; ++i)
    Append(all, ".shared .b32 v", i, "; st.shared.b32 [v", i, "], 0; ");
  EXPECT_EQ(Output(all), "00000000");
  for (int i = 1; i < kVariables; ++i)
    EXPECT_THAT(Output(Cat(all, "st.shared.b32 [v0+", 4 * i, "], 1;")),
                HasSubstr("outside its variable"));
}

TEST(Emulator, NoAccessRunsFromOneAllocaIntoTheNext) {
  const auto at = [](int offset) {
    return Output(Cat("alloca.u64 %q0, 8; alloca.u64 %q1, 8; st.local.b32 [%q0+", offset,
                      "], 5; ld.local.b32 %r0, [%q0+", offset, "]; st.global.b32 [%out], %r0;"));
  };
  EXPECT_EQ(at(4), "05000000");
  EXPECT_THAT(at(8), HasSubstr("outside its variable"));
}

TEST(Emulator, NoAccessRunsBetweenStaticAndDynamicSharedMemory) {
  const auto with = [](const char* access) {
    std::string ptx = PtxKernel(
        Cat(".shared .b32 a; st.shared.b32 [a], 0; st.shared.b32 [more], 0; ", access, ", 1;"));
    ptx.insert(ptx.find(".visible"), ".extern .shared .b32 more[];\n");
    const ir::Launch launch{
        .kernel = "k",
        .shared_bytes = 1 << 19,
        .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
    return ErrorOf(ExpectedResults(ptx, {&launch, 1}));
  };
  EXPECT_THAT(with("st.shared.b32 [more+524284]"), ::testing::Not(HasSubstr("outside")));
  EXPECT_THAT(with("st.shared.b32 [more+524288]"), HasSubstr("outside shared memory"));
  EXPECT_THAT(with("st.shared.b32 [more+-4]"), HasSubstr("outside its variable"));
  EXPECT_THAT(with("st.shared.b32 [a+4]"), HasSubstr("outside its variable"));
}

TEST(Emulator, CallsAFunctionByItsAlias) {
  EXPECT_EQ(Output("call.uni (%r0), other, (); st.global.b32 [%out], %r0;", 4, 1,
                   ".func (.reg .b32 y) seven() { mov.b32 y, 7; ret; }\n"
                   ".func (.reg .b32 y) other();\n.alias other, seven;\n"),
            "07000000");
}

TEST(Emulator, InnerScopesHaveTheirOwnRegistersAndLabels) {
  const std::string scope =
      "{ .reg .b32 %r0; mov.b32 %r0, 1; bra SKIP; mov.b32 %r0, 9; SKIP: add.s32 %r1, %r1, %r0; }\n";
  EXPECT_EQ(Output("mov.b32 %r0, 4; mov.b32 %r1, 0;" + scope + scope +
                   "add.s32 %r1, %r1, %r0; st.global.b32 [%out], %r1;"),
            "06000000");
}

TEST(Emulator, AnUnsetHalfOrLaneSpoilsOnlyTheBitsThatDependOnIt) {
  const std::string store = "st.global.b32 [%out], %r0;";
  const std::string low = "mov.b16 %h0, 5; mov.b32 %r0, {%h0, %h1};";
  EXPECT_EQ(Output(low + "add.u32 %r0, %r0, 1;" + store), "0600????");
  EXPECT_EQ(Output(low + "neg.s32 %r0, %r0;" + store), "fbff????");
  EXPECT_EQ(Output(low + "mad.lo.u32 %r0, %r0, %r0, 1;" + store), "1a00????");
  EXPECT_EQ(Output(low + "dp4a.u32.u32 %r0, %r0, 0x0203, 1;" + store), "10000000");
  EXPECT_EQ(Output("mov.b16 %h1, 5; mov.b32 %r0, {%h0, %h1}; sub.u32 %r0, %r0, 0x10000;" + store),
            "????0400");
  EXPECT_EQ(Output("mad.lo.u32 %r0, %r1, 65536, 7;" + store), "0700????");
}

TEST(Emulator, TheBytesOfALoadThatAPragmaCallsUnusedAreOpen) {
  const std::string copy =
      "ld.global.v2.b16 {%h0, %h1}, [%in]; st.global.v2.b16 [%out], {%h0, %h1};";
  EXPECT_EQ(Output(".pragma \"used_bytes_mask 0xd\";" + copy), "80??0203");
  EXPECT_EQ(Output(".pragma \"used_bytes_mask 1\";" + copy + copy), "80010203");
}

TEST(Emulator, OfAStoredAddressOnlyTheAlignedPartIsKnown) {
  EXPECT_EQ(Output("add.u64 %q0, %in, 3; st.global.b64 [%out], %q0;", 8), "03??????????????");
}

TEST(Emulator, ShowsOpenBytes) {
  EXPECT_EQ(Output("mov.b16 %h0, 0x7e00; neg.f16 %h0, %h0; st.global.b16 [%out], %h0;"),
            "????0000");
}

TEST(Emulator, NamesTheLineOfWhatItCannotJudge) {
  const std::vector<std::pair<std::string, std::string>> errors = {
      {"@%p0 bra END; END:",
       "undefined behaviour: a branch or guard depends on a value that was never written"},
      {"st.global.b32 [%out+4], 1;",
       "undefined behaviour: thread 0 writes 4 bytes outside any buffer"},
      {"ld.global.b16 %h0, [%in+1];",
       "undefined behaviour: thread 0 reads 2 bytes at an address that is no multiple of 2"},
      {"mov.b32 %r0, %clock; setp.eq.s32 %p0, %r0, 0; @%p0 ret;",
       "a branch or guard depends on bits that the ISA leaves open"},
      {"trap;", "the kernel traps"},
      {"suq.width.b32 %r0, [%q0];", "the emulator lacks suq.width.b32"},
      {"bra NOWHERE;", "a branch to a label that is not defined"},
  };
  for (const auto& [body, error] : errors) EXPECT_EQ(Output(body), "line 10: " + error);
}

TEST(Emulator, AnUnwrittenValueThatIsMaskedAwayIsHarmless) {
  EXPECT_EQ(Output("mov.b16 %h0, 7; mov.b32 %r0, {%h0, %h1}; and.b32 %r0, %r0, 255; st.global.b32 "
                   "[%out], %r0;"),
            "07000000");
}

TEST(Emulator, TheShortcutsChangeNothing) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const ir::Case test = generators::GenerateCase(seed, {}, {&ir::kPtxLanguage});
    const std::vector<Buffers> quick = Must(ExpectedResults(test));
    Kernel kernel = Must(
        DecodeKernel(Must(ptx::ReadModule(routes::EmitReferencePtx(test.program, test.build, 0))),
                     "", {.has_records = true}));
    ASSERT_TRUE(std::exchange(kernel.takes_shortcuts, false));
    std::vector<Buffers> checked;
    for (const ir::Launch& launch : routes::LaunchesOf(test, 0))
      checked.push_back(Must(Emulate(kernel, launch, Strictness::kReference)));
    const auto same = [](const Cell& a, const Cell& b) {
      return a.bits == b.bits && a.open == b.open && a.nan_tag == b.nan_tag && a.stored == b.stored;
    };
    for (size_t i = 0; i < quick.size(); ++i)
      EXPECT_TRUE(std::ranges::equal(quick[i][0], checked[i][0], same)) << seed;
  }
}

}  // namespace
}  // namespace warpsmith::oracles
