// These compile with the real DSL, which scripts/test installs.

#include "routes/cute/print.h"

#include "generators/program/generate.h"
#include "generators/program/inputs.h"
#include "ir/ops/op_table.h"
#include "ir/program/style.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "routes/cute/language.h"
#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::routes {
namespace {

ir::Build Cute() { return Must(ParseBuild({"cute"})); }

ir::Case CuteCase(const std::string& body, int threads = 32) {
  ir::Case test =
      Must(ParseKernel(Cat("warpsmith 2 kernel threads ", threads, " in 64 out 64 {", body, "}")));
  test.build = Cute();
  Random random(1);
  return generators::WithInputs(std::move(test), random);
}

std::string SourceOf(uint64_t seed, const std::vector<std::string>& features) {
  const ir::Case test =
      generators::GenerateCase(seed, Must(ir::ParseFeatures(features, {})), Cute());
  return EmitCute(std::array{&test.program}, Cute());
}

TEST(Cute, GeneratedProgramsSuitTheRoute) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const ir::Case test = generators::GenerateCase(seed, {}, Cute());
    ASSERT_EQ(Verify(test), absl::OkStatus()) << PrintCase(test);
    ASSERT_EQ(Must(ParseCase(PrintCase(test))), test);
    ASSERT_EQ(oracles::ExpectedResults(test).status(), absl::OkStatus()) << PrintCase(test);
  }
}

TEST(Cute, TheGeneratorReachesEachIdiom) {
  std::vector<std::string> missing = {".load().to(Float8E4M3FN)",
                                      "copy_by(16,",
                                      "copy_by(128,",
                                      ", when=v",
                                      "cute.autovec_copy(",
                                      "cutlass.const_expr(",
                                      "cutlass.range(",
                                      "cutlass.range_constexpr(",
                                      "volatile u32* x0",
                                      ", inline=False)",
                                      ", AddressSpace.gmem)",
                                      ", AddressSpace.generic)",
                                      "cache_policy=Int64(0x",
                                      "cache_policy=Int64(v",
                                      "mcast_mask=",
                                      "reducing(\"",
                                      "tiled_copy(",
                                      "own_tile(",
                                      "own_quotient(",
                                      "own_partition(",
                                      "transposed_and_back(",
                                      "cute.logical_divide(",
                                      "cute.logical_product(",
                                      "__nvvm_activemask()",
                                      "shuffle_sync_bfly(",
                                      "atomic_max(",
                                      "load_matrices(",
                                      "mma(warp.MmaTF32Op",
                                      "in_place=False",
                                      "in_block("};
  // Far more seeds are allowed than it takes, so that none has to be lucky.
  for (uint64_t seed = 0; seed < 5000 && !missing.empty(); ++seed) {
    const std::string source =
        SourceOf(seed, {seed % 2 == 0 ? "tma" : "cooperation", "casts", "tensors"});
    std::erase_if(
        missing, [&](const std::string& idiom) { return source.find(idiom) != std::string::npos; });
  }
  EXPECT_THAT(missing, ::testing::IsEmpty());
}

TEST(Cute, WhatTheDslCannotSayIsRefused) {
  const auto refusal = [](const std::string& body) {
    return std::string(Verify(CuteCase(body)).message());
  };
  const std::string load = " tile 128 slice 4 tma_load tile0, tensor0[0] ";
  EXPECT_EQ(refusal("tensor u32<32> box <32>" + load + "elect"), "");
  EXPECT_THAT(refusal("tensor u32<32> box <32>" + load), HasSubstr("`elect`"));
  EXPECT_THAT(refusal("tensor u32<32> box <32> in const" + load + "elect"),
              HasSubstr("a parameter or an override"));
  EXPECT_THAT(refusal("tensor f32<32> box <32> nan_fill 1" + load + "elect"),
              HasSubstr("no TMA atom"));
  EXPECT_THAT(refusal("var x: u32 shfl.idx.b32 x, x, 3"), ::testing::IsEmpty());
  EXPECT_THAT(refusal("var x: u32 movmatrix x, x"), HasSubstr("has no movmatrix"));
  ir::Case unfused = CuteCase("var x: u32");
  unfused.build.Clear(ir::BuildOption::kFmad);
  EXPECT_THAT(Verify(unfused).message(), HasSubstr("always fuses"));
}

class WithDsl : public ::testing::Test {
 protected:
  oracles::Verdict VerdictOn(const ir::Case& test) {
    return Must(triage::ExamineCase({&compiler_}, test));
  }

  ToolchainCompiler compiler_ = RealCompiler("cute-4.6.2");
};

TEST_F(WithDsl, GeneratedKernelsMeanWhatTheirPtxDoes) {
  // Calls and overriding maps meet bugs of this release.
  int judged = 0;
  for (uint64_t seed = 0; judged < 8; ++seed) {
    const ir::Case test = generators::GenerateCase(
        seed, Must(ir::ParseFeatures({"no-calls", seed % 2 == 0 ? "tma" : "branches"}, {})),
        Cute());
    if (std::ranges::count(test.program.tensors, ir::Tensor::kOverride, &ir::Tensor::home) > 0)
      continue;
    const oracles::Verdict verdict = VerdictOn(test);
    EXPECT_EQ(verdict.name(), "pass") << seed << ": " << verdict.detail;
    ++judged;
  }
}

TEST_F(WithDsl, EachWayThroughLayoutsFindsTheSameElements) {
  std::string body = "var a: u32[6] var b: u32[6] var i: u32 load i, in[60] ";
  for (int way = 1; way <= ir::LayoutStyle::kWays; ++way) {
    const int style = (ir::kCommonStyles * way) + way % 3;
    Append(body, "load<6> a[0:1], in[8] by 8 style ", style,
           " add.u32<2> b[i%3:2], a[1:3], b[i%3:2] style ", style, " store<4> out[", 16 * (way - 1),
           "], b[1:1] by 16 style ", style, " ");
  }
  EXPECT_EQ(VerdictOn(CuteCase(body, 48)).name(), "pass");
}

TEST_F(WithDsl, ThreadsWorkTogetherThroughItsOwnWordsAndAtoms) {
  const oracles::Verdict verdict =
      VerdictOn(CuteCase(R"(tile 512 slice 16  var x: u32[4] var y: s32 var sums: f32[4] var p: pred
      load<4> x[0:1], in[0] by 16  store<4> tile0[0], x[0:1] by 16
      ldmatrix.x2.trans x[0:1], tile0[0]  stmatrix.x4 x[0:1], tile0[0]
      shfl.up.w8.b32 x[2], x[0], 3  redux.min.s32 y, x[1]  redux.max.u32 x[3], x[3]
      setp.lt.s32 p, x[0], 0  vote.ballot x[1], p  match.any.b32 x[0], x[1]
      atomic tile0[4], y reduce min  load y, tile0[4]
      store<4> out[0], x[0:1] by 16  store out[16], y
      and.b32<4> x[0:1], x[0:1], 0xbc00bc00
      mma.m16n8k8.f32.f16.f16 sums[0:1], x[0:1], x[2:1], sums[0:1]
      store<4> out[32], sums[0:1] by 16)"));
  EXPECT_EQ(verdict.name(), "pass") << verdict.detail;
}

TEST_F(WithDsl, KernelsShareAModule) {
  ir::Case test = CuteCase("param x: u32 store out[0], x");
  test.neighbours = {
      CuteCase("param x: u64 store out[0], x").program,
      CuteCase("var x: u32 call extern { add.u32 x, x, 1 } store out[0], x").program};
  test.position = 1;
  EXPECT_EQ(VerdictOn(test).name(), "pass");
}

TEST_F(WithDsl, TheReasonForWhichItsPtxIsRefusedTellsBugsApart) {
  const auto message = [&](int style) {
    return VerdictOn(CuteCase(Cat("var x: u32 load x, in[0] call extern style ", style,
                                  " { add.u32 x, x, 1 } store out[0], x")))
        .message();
  };
  EXPECT_THAT(message(2), HasSubstr("cannot be applied"));
  EXPECT_THAT(message(36), HasSubstr("syntax error"));
}

TEST_F(WithDsl, JumpsBecomeFlags) {
  EXPECT_EQ(VerdictOn(CuteCase(R"(var x: u32 var i: u32 var j: u32 var p: pred var sum: u32
      load x, in[0]
      loop 1+x%7, i {
        setp.eq.u32 p, i, 1  @p continue
        loop 3, j { add.u32 sum, sum, 1  setp.eq.u32 p, j, i  @p break  add.u32 sum, sum, 16 }
        store out[0], sum
        setp.eq.u32 p, i, 3
        if p { switch x%3 case { break } case { exit } case { } }
        add.u32 sum, sum, 256
      }
      store out[4], i  store out[8], j  store out[12], sum)"))
                .name(),
            "pass");
}

TEST_F(WithDsl, AConstantPastFp8sRangeSaturatesToo) {
  EXPECT_EQ(VerdictOn(CuteCase("var x: e5m2 cast.e5m2.f16 x, 0xfc00 store out[0], x")).name(),
            "pass");
}

TEST_F(WithDsl, AnOverridingMapIsTheOneThatIsRead) {
  const ir::Case test = CuteCase(R"(tensor u32<32> box <32> override  tile 128 slice 4  var x: u32
      tma_load tile0, tensor0[0] elect  load x, tile0[0]  store out[0], x)");
  EXPECT_EQ(VerdictOn(test).name(), "pass");
  oracles::Subject ignoring = Must(oracles::MakeSubject(test));
  ignoring.source = Replacing(R"(, tma_desc_ptr=descriptor_at\(.*?\))", "")(ignoring.source);
  EXPECT_EQ(Must(Examine({&compiler_}, ignoring, test.build)).name(), "front end wrong code");
}

TEST_F(WithDsl, ADescriptorInGlobalSpaceCrashesItAndIsReduced) {
  const ir::Case test = CuteCase(R"(tensor u32<32> box <32> override  tile 128 slice 4  var x: u32
      tma_load tile0, tensor0[0] elect style 1  load x, tile0[0]  store out[0], x)");
  const oracles::Verdict verdict = VerdictOn(test);
  EXPECT_EQ(verdict.name(), "front end crash");
  EXPECT_THAT(verdict.message(), HasSubstr("Call parameter type"));
  const triage::Failure reduced =
      Must(triage::Reduce({&compiler_}, {test, verdict}, absl::InfiniteFuture()));
  EXPECT_EQ(CountOperations(reduced.test), 1) << PrintBodies(reduced.test);
}

TEST_F(WithDsl, OnlyAFailureAfterTheDslsOwnChecksIsABug) {
  const std::string source = Must(oracles::MakeSubject(CuteCase("var x: u32"))).source;
  const auto outcome = [&](const std::string& line) {
    return Must(compiler_.CompileSource(
                    Replacing("    record =", "    " + line + "\n    record =")(source), Cute()))
        .outcome;
  };
  EXPECT_EQ(outcome("pass"), runtime::Compiled::kOk);
  EXPECT_EQ(outcome("cute.make_rmem_tensor(2, Int8).store(3)"), runtime::Compiled::kUnsupported);
  EXPECT_EQ(outcome("no_such_helper()"), runtime::Compiled::kReject);
  EXPECT_EQ(outcome("llvm.inline_asm(None, [], 'no.such.instruction;', '', has_side_effects=True)"),
            runtime::Compiled::kCrash);
  EXPECT_EQ(outcome("__import__('os').abort()"), runtime::Compiled::kCrash);
  EXPECT_EQ(outcome("pass"), runtime::Compiled::kOk);
}

// One op of each spelling, on scalars and on vectors.
TEST_F(WithDsl, SpellingsMeanWhatThePtxDoes) {
  std::map<std::string, std::vector<const ir::Op*>> by_shape;
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    // The DSL takes a vector of u8 for signed on its way to bf16: see seeds/.
    if (op.type == ir::Type::kU8 && op.result == ir::Type::kBf16) continue;
    if (!CuteSpellings(op).empty() && op.generated && op.BuildsWith(Cute().PtxasPart()) &&
        op.mnemonic != "mov")
      by_shape[Cat(op.row, CuteSpellings(op)[0].substr(0, 8), IsFloat(op.type))].push_back(&op);
  }
  ir::Case test{Cute(), {.threads = 64, .input_bytes = 0, .output_bytes = 0}};
  ir::Program& program = test.program;
  for (const auto& [shape, ops] : by_shape) {
    const ir::Op& op = *ops[ops.size() / 2];
    if (op.result == ir::Type::kPred || std::ranges::count(op.operands, ir::Type::kPred) > 0)
      continue;
    const auto access = [&](ir::Space space, ir::Type type, int& bytes) {
      const ir::Operand view{program.AddVariable(VariableType(type), 2), {}, {1}};
      return ir::AccessStmt{
          {2}, view, {space, 0, {std::exchange(bytes, bytes + 16)}}, SizeOf(type)};
    };
    ir::ApplyStmt apply{.shape = {2}, .op = &op};
    for (const ir::Type type : op.operands) {
      const ir::LoadStmt load{access(ir::Space::kInput, type, program.input_bytes)};
      program.body.push_back({load});
      apply.sources.push_back(load.registers);
    }
    for (const int style : {0, 3}) {
      const ir::StoreStmt store{access(ir::Space::kOutput, op.result, program.output_bytes)};
      apply.target = store.registers;
      program.body.push_back({apply, {}, style});
      program.body.push_back({store});
    }
  }
  Random random(1);
  test = generators::WithInputs(std::move(test), random);
  ASSERT_EQ(Verify(test), absl::OkStatus());
  EXPECT_GT(CountOperations(test), 150);
  const oracles::Verdict verdict = VerdictOn(test);
  EXPECT_EQ(verdict.name(), "pass") << verdict.detail;
}

}  // namespace
}  // namespace warpsmith::routes
