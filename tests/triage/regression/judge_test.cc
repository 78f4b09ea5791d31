#include "triage/regression/judge.h"

#include "absl/strings/str_replace.h"
#include "oracles/sass_emulator/sass_emulator.h"
#include "tests/testing/command_line.h"
#include "tests/testing/fakes.h"

namespace warpsmith::triage {
namespace {

class CorpusVerdicts : public CommandLine {
 protected:
  void SetUp() override {
    WriteCrashingPtxas("popc.b32");
    Write("count.ptx",
          PtxKernel("ld.global.u32 %r0, [%in]; popc.b32 %r0, %r0; st.global.u32 [%out], %r0;"));
    Shell("warpsmith corpus add count.ptx --on cpu --build -O3 --arg zeros:4 --arg zeros:4");
  }
};

TEST_F(CorpusVerdicts, AKnownBugIsNoRegressionBetweenTwoReleasesThatFail) {
  Shell("sed -i '1a // verdict: ptxas crash\\n// fails: 12.0.1, 99.0.1' seeds/count.ptx");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas --accept"),
              HasSubstr("\n1 known failure, 0 skipped\n"));
  EXPECT_THAT(Shell("cat seeds/count.ptx"),
              HasSubstr(Cat("fails: 12.0.1, ", toolchain_.version, ", 99.0.1")));
}

TEST_F(CorpusVerdicts, AToolchainThatCompilesNothingIsBroken) {
  Shell("sed -i s/popc.b32/entry/ ptxas");
  Shell("sed -i '1a // verdict: ptxas crash\\n// fails: 12.0..' seeds/count.ptx");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas", 2),
              HasSubstr("does not compile a trivial kernel"));
  Shell(R"(sed -i 's/kill -SEGV $\$/exit 1/' ptxas; sed -i s/12.0../99.0/ seeds/count.ptx)");
  Shell("warpsmith corpus run --on cpu --toolchain ./ptxas", 2);
}

TEST_F(CorpusVerdicts, OnlyWhatWasRunAndComparedIsFixed) {
  const auto outcome = [&](const std::string& body) {
    ir::Case test = CaseOf("var x: u32\nload x, in[0]\n" + body);
    test.build = {};
    const oracles::Subject subject = Must(oracles::MakeSubject(test));
    const routes::ToolchainCompiler compiler({toolchain_, WarpsmithBinary()});
    const CorpusEntry entry{.verdict = {oracles::Verdict::kCrash, oracles::Stage::kPtxas},
                            .fails = {"12.0.."},
                            .expected = AnswerOf(subject)};
    return Must(Judge(entry, {toolchain_, {&compiler}}, subject, test.build)).outcome;
  };
  EXPECT_EQ(outcome("store out[0], x"), EntryResult::kNewlyFixed);
  EXPECT_EQ(outcome(""), EntryResult::kSkipped);
}

// Its registers always happen to hold what the PTX means.
class LuckyGpu : public EmulatedGpu {
 public:
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    return oracles::EmulateCompiled(std::string(job.ptx), job.launches);
  }
};

// Every release so far reads a register here that nothing wrote.
TEST_F(CorpusVerdicts, WhatAGpuPassesByLuckIsNotFixed) {
  ir::Case test = CaseOf(
      "var x: u32\nvar y: u32\nadd.s16x2 x, 0, 0x5d0000e\ncvt.rn.tf32.f32 y, x\nstore out[0], y");
  test.build = Must(routes::ParseBuild({"ptx", "sm_90a", "-O3"}));
  const oracles::Subject subject = Must(oracles::MakeSubject(test));
  const routes::ToolchainCompiler compiler({toolchain_, WarpsmithBinary()});
  const CorpusEntry entry{.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas},
                          .fails = {"12.0.."},
                          .expected = AnswerOf(subject)};
  LuckyGpu gpu;
  oracles::SassEmulator interpreter(runtime::FindNvdisasm());
  const auto outcome_on = [&](const std::vector<runtime::Executor*>& executors) {
    return Must(Judge(entry, {toolchain_, {&compiler, executors}}, subject, test.build)).outcome;
  };
  EXPECT_EQ(outcome_on({&gpu}), EntryResult::kNewlyFixed);
  EXPECT_EQ(outcome_on({&gpu, &interpreter}), EntryResult::kKnownFailure);
}

TEST(VerdictNames, AnUnknownOneIsAnError) {
  EXPECT_EQ(Must(oracles::VerdictClass::Parse("ptxas hang")).kind, oracles::Verdict::kHang);
  EXPECT_THAT(std::string(oracles::VerdictClass::Parse("ptxas wrong").status().message()),
              HasSubstr("'ptxas wrong' is no verdict"));
  const std::string stored =
      PrintCause({.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas}});
  EXPECT_TRUE(ParseCause(stored).ok());
  EXPECT_FALSE(ParseCause(absl::StrReplaceAll(stored, {{"wrong code", "wrong"}})).ok());
}

}  // namespace
}  // namespace warpsmith::triage
