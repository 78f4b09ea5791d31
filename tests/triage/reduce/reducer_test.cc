#include "triage/reduce/reducer.h"

#include "generators/program/generate.h"
#include "ir/program/tidy.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/reduce/ws_case.h"

namespace warpsmith::triage {
namespace {

Failure Reduced(const runtime::Compiler& compiler, ir::Case test) {
  EmulatedGpu gpu;
  test.build = {&ir::kPtxLanguage, ir::Level::kO2, 32};
  const oracles::Verdict verdict = Must(ExamineCase({&compiler, {&gpu}}, test));
  EXPECT_TRUE(verdict.is_bug());
  Failure reduced = Must(Reduce({&compiler, {&gpu}}, {test, verdict}, absl::InfiniteFuture()));
  EXPECT_EQ(reduced.verdict.name(), verdict.name());
  return reduced;
}

constexpr const char* kBuried = R"(var t: u32[4] var u: u32[4] var i: u32 var s: u32 var p: pred
    load<4> t[0:1], in[0]
    load i, in[16]
    setp.ne.u32 p, i, 0
    loop 1+i%3 {
      if p { popc.b32<2,2> u[0:1,2], t[0:2,1] } else { mov.u32<4> u[0:1], 7 }
      add.u32<4> s, s, u[0:1]
    }
    xor.b32 s, s, t[i%4]
    store out[0], s
    store<4> out[16], t[0:1])";

TEST(Reducer, ShrinksControlFlowShapesOperandsInputsAndOptions) {
  const Failure reduced = Reduced(FakePtxas::Miscompiling(Replacing("popc", "clz")),
                                  CaseOf(kBuried, std::string(40, '3')));
  EXPECT_EQ(PrintBody(reduced.test.program), "popc.b32 v0, 0\nstore out[0], v0\n");
  EXPECT_EQ(ToString(reduced.test.build), "ptx sm_90a -O3");
  EXPECT_EQ(reduced.test.inputs[0].records, std::vector<Bytes>{Bytes(16)});
}

TEST(Reducer, DoesNotSlideToABugThatAFixedToolchainHasToo) {
  // Both get a popc of zero wrong, and only the old one any other popc.
  const FakePtxas old_ptxas = FakePtxas::Miscompiling(Replacing("popc", "clz"));
  const FakePtxas new_ptxas =
      FakePtxas::Miscompiling(Replacing(R"(popc(\S+ \S+, (0x)?0+U?;))", "clz$1"));
  EmulatedGpu gpu;
  ir::Case test = CaseOf(kBuried, std::string(40, '3'));
  test.build = {&ir::kPtxLanguage};
  const oracles::Testbed failing{&old_ptxas, {&gpu}};
  const oracles::Testbed fixed{&new_ptxas, {&gpu}};
  for (const bool holds : {false, true}) {
    const FailingCase reduced =
        Must(Reduce(failing, {std::make_shared<WsCase>(test), Must(ExamineCase(failing, test))},
                    ReducerOptions{.right_in = holds ? std::optional(fixed) : std::nullopt}));
    EXPECT_EQ(Must(ExamineCase(fixed, Must(routes::ParseCase(reduced.test->Text())))).is_failure(),
              !holds);
  }
}

TEST(Reducer, KeepsDeadCodeThatACrashNeeds) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    return runtime::Compiled{
        ptx.find("brev") == std::string::npos ? runtime::Compiled::kOk : runtime::Compiled::kCrash,
        ptx};
  });
  EXPECT_EQ(
      PrintBody(Reduced(ptxas, CaseOf(std::string(kBuried) + "\nvar dead: u32\nbrev.b32 dead, s"))
                    .test.program),
      "brev.b32 v0, 0\n");
}

// The second fault is in every level, so a case that has only that one is disputed.
TEST(Reducer, DoesNotSlipToAnotherVerdict) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build& build) {
    const std::string always_wrong = Replacing("brev", "not")(ptx);
    return runtime::Compiled{.output = build.level == ir::Level::kO0
                                           ? always_wrong
                                           : Replacing("popc", "clz")(always_wrong)};
  });
  const ir::Case test = CaseOf(
      "var x: u32 var y: u32 var z: u32\nload x, in[0]\nmul.lo.u32 y, x, 3\npopc.b32 y, y\nstore "
      "out[0], y\n"
      "brev.b32 z, x\nand.b32 z, z, 0\nstore out[4], z",
      "07");
  EXPECT_THAT(PrintBody(Reduced(ptxas, test).test.program), HasSubstr("popc"));
}

TEST(Reducer, KeepsOnlyTheNeighboursThatAFailureNeeds) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    const bool both =
        ptx.find("brev") != std::string::npos && ptx.find("popc") != std::string::npos;
    return runtime::Compiled{both ? runtime::Compiled::kCrash : runtime::Compiled::kOk, ptx};
  });
  ir::Case test = CaseOf(kBuried);
  test.neighbours.assign(5, CaseOf("var x: u32\nstore out[0], x").program);
  test.neighbours[3] = CaseOf("var x: u32\nbrev.b32 x, x").program;
  test.position = 2;
  const Failure reduced = Reduced(ptxas, test);
  EXPECT_EQ(reduced.test.neighbours.size(), 1);
  EXPECT_EQ(reduced.test.position, 0);
}

TEST(Reducer, TidyingKeepsWhatACaseComputes) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    ir::Case test = generators::GenerateCase(seed, {}, {});
    const std::vector<oracles::Buffers> before = Must(oracles::ExpectedResults(test));
    RemoveDeadCode(test.program);
    Compact(test);
    ASSERT_EQ(Verify(test), absl::OkStatus()) << seed;
    const std::vector<oracles::Buffers> after = Must(oracles::ExpectedResults(test));
    for (size_t set = 0; set < before.size(); ++set)
      ASSERT_EQ(oracles::BitsOf(after[set][0]), oracles::BitsOf(before[set][0])) << seed;
  }
}

}  // namespace
}  // namespace warpsmith::triage
