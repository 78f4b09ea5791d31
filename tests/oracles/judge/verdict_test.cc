#include "oracles/judge/verdict.h"

#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/protocols.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

class Verdicts : public ::testing::Test {
 protected:
  Verdict Of(const runtime::Compiler& compiler, const ir::Build& build) {
    return Must(Examine({&compiler, {&gpu_}}, subject_, build));
  }

  // The verdict's name with the real compilers and no GPU, for a build with these words.
  static std::string OfReal(ir::Case test, const std::vector<std::string>& words) {
    const routes::ToolchainCompiler compiler = RealCompiler();
    test.build = Must(routes::ParseBuild(words));
    return Must(Examine({&compiler}, Must(MakeSubject(test)), test.build)).name();
  }

  static FakePtxas WrongAtEveryLevel(const PtxEdit& fault) {
    return FakePtxas([=](const std::string& ptx, const ir::Build&) {
      return runtime::Compiled{.output = fault(ptx)};
    });
  }

  static FakePtxas Failing(runtime::Compiled::Outcome outcome, bool at_every_level) {
    return FakePtxas([=](const std::string& ptx, const ir::Build& build) {
      return runtime::Compiled{
          at_every_level || build.level == ir::Level::kO3 ? outcome : runtime::Compiled::kOk, ptx,
          "the log"};
    });
  }

  EmulatedGpu gpu_;
  Subject subject_ =
      Must(MakeSubject(CaseOf("var x: u32 var p: pred\nload x, in[0]\nsetp.eq.u32 p, x, 0\n"
                              "@p not.b32 x, x\npopc.b32 x, x\nstore out[0], x",
                              "07")));
  PtxEdit wrong_op_ = Replacing("popc", "clz");
};

TEST_F(Verdicts, ARightBuildPasses) {
  EXPECT_EQ(Of(FakePtxas::Miscompiling(Replacing("absent", "")), {&ir::kCudaLanguage}).name(),
            "pass");
}

TEST_F(Verdicts, AnInstructionThatTheEmulatorLacksDoesNotShiftTheBlameToTheFrontEnd) {
  std::string& source = subject_.source;
  source.insert(
      source.find('{', source.find(" k0(")) + 1,
      R"(asm volatile("{ .reg .b32 t;\n set.eq.future.f32.f32 t, 0f00000000, 0f00000000;\n }");)");
  const FakePtxas ptxas([&](const std::string& ptx, const ir::Build& build) {
    const std::string known = Replacing("set.eq.future", "set.eq")(ptx);
    return runtime::Compiled{.output = build.level == ir::Level::kDebug ? known : wrong_op_(known)};
  });
  EXPECT_EQ(Of(ptxas, {&ir::kCudaLanguage}).name(), "ptxas wrong code");
}

TEST_F(Verdicts, PtxThatTheEmulatorCannotFollowIsRespelledBeforeTheFrontEndIsBlamed) {
  subject_.source = R"(extern "C" __global__ void k0(unsigned* out, const unsigned* in) {
    unsigned one;
    asm("set.eq.future.f32.f32 %0, 0f00000000, 0f00000000;" : "=r"(one));
    out[0] = __brev(one);
  })";
  subject_.launches.resize(1);
  subject_.expected.resize(1);
  StoreValue({0x1fc}, subject_.expected[0][0], 0, 4);
  subject_.expected[0][0].resize(4);
  subject_.launches[0].arguments[0].bytes.resize(4);
  subject_.launches[0].block = {1, 1, 1};
  const FakePtxas ptxas([&](const std::string& ptx, const ir::Build& build) {
    const std::string known = Replacing("set.eq.future", "set.eq")(ptx);
    const bool is_right = build.level == ir::Level::kDebug || Contains(ptx, "respelled");
    return runtime::Compiled{.output = is_right ? known : Replacing("brev", "not")(known)};
  });
  EXPECT_EQ(Of(ptxas, {&ir::kCudaLanguage}).name(), "ptxas wrong code");
}

TEST_F(Verdicts, PtxasIsBlamedWhenThePtxIsRight) {
  for (const ir::Build& build : {ir::Build{&ir::kPtxLanguage}, ir::Build{&ir::kCudaLanguage}}) {
    const Verdict verdict = Of(FakePtxas::Miscompiling(wrong_op_), build);
    EXPECT_EQ(verdict.name(), "ptxas wrong code");
    EXPECT_EQ(verdict.detail, "buffer 0, byte 0: expected 03000000, got 1d000000");
    EXPECT_THAT(verdict.agrees, ::testing::Contains("ptxas -O0 on the same PTX"));
  }
}

TEST_F(Verdicts, PtxThatPtxasRefusesIsTheFrontEndsFault) {
  const FaultyFrontEnd front_end(Replacing("ld.global", "ld.volatile.const"));
  const Verdict verdict = Must(Examine({&front_end}, subject_, {}));
  EXPECT_EQ(verdict.name(), "front end invalid PTX");
  EXPECT_THAT(verdict.detail, HasSubstr(".volatile"));
}

TEST_F(Verdicts, AUsersBadInlinePtxIsNoFinding) {
  const routes::ToolchainCompiler compiler = RealCompiler();
  EXPECT_EQ(
      Must(Examine({&compiler}, {.source = "__global__ void k() { asm volatile(\"frob;\"); }"}, {}))
          .name(),
      "disputed");
}

TEST_F(Verdicts, TheWrongSideMayBeO0) {
  const FakePtxas ptxas([&](const std::string& ptx, const ir::Build& build) {
    return runtime::Compiled{.output = build.level == ir::Level::kO0 ? wrong_op_(ptx) : ptx};
  });
  EXPECT_EQ(Of(ptxas, {&ir::kPtxLanguage, ir::Level::kO0}).name(), "ptxas wrong code");
}

TEST_F(Verdicts, TheFrontEndIsBlamedWhenItsPtxIsWrong) {
  class WrongFrontEnd : public FaultyFrontEnd {
    using FaultyFrontEnd::FaultyFrontEnd;
    absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                               const ir::Build& /*build*/) const override {
      return runtime::Compiled{.output = ptx};
    }
  };
  EXPECT_EQ(Of(WrongFrontEnd(wrong_op_), {&ir::kCudaLanguage}).name(), "front end wrong code");
}

// cuda_fp8.h takes this NaN apart with integer ops, so the emulator knows little of what the
// compiled PTX gives. That it could give anything must not shift the blame.
TEST_F(Verdicts, WhatIsMerelyOpenInTheCompiledPtxDoesNotBlameTheFrontEnd) {
  subject_ = Must(
      MakeSubject(CaseOf("var x: f32 var y: e5m2 var z: f16\nload x, in[0]\ncast.e5m2.f32 y, x\n"
                         "cast.f16.e5m2 z, y\nstore out[0], z",
                         "ffffff7f")));
  const FakePtxas ptxas =
      FakePtxas::Miscompiling(Replacing(R"((st\.global\.\w16\s+[^,]+),[^;]*;)", "$1, 0;"));
  EXPECT_EQ(Of(ptxas, {&ir::kCudaLanguage}).name(), "ptxas wrong code");
}

TEST_F(Verdicts, WhenNoBuildAgreesItIsDisputed) {
  const FakePtxas ptxas = WrongAtEveryLevel(wrong_op_);
  EXPECT_EQ(Of(ptxas, {&ir::kPtxLanguage}).name(), "disputed");
  EXPECT_EQ(Of(ptxas, {&ir::kCudaLanguage}).name(), "disputed");
}

TEST_F(Verdicts, AnotherSpellingSettlesABugOfEveryLevel) {
  const Verdict verdict =
      Of(WrongAtEveryLevel(Replacing(R"(@%v1\s+not)", "not")), {&ir::kPtxLanguage});
  EXPECT_EQ(verdict.name(), "ptxas wrong code");
  EXPECT_THAT(verdict.agrees, ::testing::ElementsAre(HasSubstr("guards written as branches")));
}

TEST_F(Verdicts, TheKernelAloneSettlesABugThatNeedsItsNeighbours) {
  ir::Case test = CaseOf("var x: u32\nload x, in[0]\npopc.b32 x, x\nstore out[0], x", "07");
  test.neighbours = {CaseOf("var x: u32\nload x, in[0]\nbrev.b32 x, x\nstore out[0], x").program};
  subject_ = Must(MakeSubject(test));
  const FakePtxas ptxas = WrongAtEveryLevel(
      [&](const std::string& ptx) { return Contains(ptx, "brev") ? wrong_op_(ptx) : ptx; });
  const Verdict verdict = Of(ptxas, {&ir::kPtxLanguage});
  EXPECT_EQ(verdict.name(), "ptxas wrong code");
  EXPECT_THAT(verdict.agrees, ::testing::ElementsAre(HasSubstr("other kernels")));
  EXPECT_EQ(Of(WrongAtEveryLevel(wrong_op_), {&ir::kPtxLanguage}).name(), "disputed");
}

TEST_F(Verdicts, AFaultOfOneBuildIsARuntimeFault) {
  EXPECT_EQ(Of(FakePtxas::Miscompiling(Replacing("ret;", "trap;")), {&ir::kPtxLanguage}).name(),
            "runtime fault");
}

TEST_F(Verdicts, AResultThatChangesIsFlaky) {
  class WrongOnce : public EmulatedGpu {
    absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
      auto results = EmulatedGpu::Run(job);
      if (runs_++ == 0) ++(*results)[0].buffers[0][0];
      return results;
    }
    int runs_ = 0;
  } gpu;
  const FakePtxas ptxas = Failing(runtime::Compiled::kOk, false);
  EXPECT_EQ(Must(Examine({&ptxas, {&gpu}}, subject_, {&ir::kPtxLanguage})).name(), "flaky");
}

TEST_F(Verdicts, AnUnboundedWaitThatDoesNotEndInEmulationIsNeverLaunched) {
  class CountingGpu : public EmulatedGpu {
   public:
    absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
      launched += job.launches.size();
      return EmulatedGpu::Run(job);
    }
    size_t launched = 0;
  } gpu;
  const FakePtxas ptxas = Failing(runtime::Compiled::kOk, false);
  const Protocol protocol = ProtocolNamed("bulk load");
  const auto observe = [&](const std::string& ptx) {
    Observation built = Must(Compile(ptxas, ptx, {&ir::kPtxLanguage}));
    built.may_wait_for_ever =
        routes::CudaRoute().MayWaitForEver("cuda::barrier<cuda::thread_scope_block> b;");
    return Must(
        Testbed{&ptxas, {&gpu}}.Run(built, {&ir::kPtxLanguage}, std::array{protocol.launch()}));
  };
  EXPECT_THAT(observe(protocol.Ptx("[b], 16", "[b], 32")).results[0].message,
              HasSubstr("deadlock"));
  EXPECT_EQ(gpu.launched, 0);
  EXPECT_EQ(observe(protocol.Ptx()).results[0].outcome, runtime::RunResult::kOk);
  EXPECT_EQ(gpu.launched, 1);
}

TEST_F(Verdicts, CompileFailuresNameTheirStage) {
  EXPECT_EQ(Of(Failing(runtime::Compiled::kCrash, true), {&ir::kPtxLanguage}).name(),
            "ptxas crash");
  EXPECT_EQ(Of(Failing(runtime::Compiled::kHang, false), {&ir::kCudaLanguage}).name(),
            "ptxas hang");
  EXPECT_EQ(Of(Failing(runtime::Compiled::kReject, false), {&ir::kPtxLanguage}).name(),
            "ptxas reject");
  EXPECT_EQ(Of(Failing(runtime::Compiled::kReject, true), {&ir::kPtxLanguage}).name(), "disputed");
  EXPECT_FALSE(
      Of(Failing(runtime::Compiled::kResourceLimit, false), {&ir::kPtxLanguage}).is_failure());
}

TEST_F(Verdicts, WithNoGpuPtxIsOnlyCompiled) {
  const routes::ToolchainCompiler compiler = RealCompiler();
  EXPECT_EQ(Must(Examine({&compiler}, subject_, {&ir::kPtxLanguage})).name(), "compiled only");
}

TEST_F(Verdicts, WhereTheBaselineBreaksOneThatIsLinkedTheOtherWayStandsIn) {
  class BrokenBaseline : public FaultyFrontEnd {
   public:
    BrokenBaseline(PtxEdit fault, bool lto) : FaultyFrontEnd(std::move(fault)), lto_(lto) {}
    absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                    const ir::Build& build) const override {
      if (build.level == ir::Level::kDebug && build.Has(ir::BuildOption::kLto) == lto_)
        return runtime::Compiled{runtime::Compiled::kCrash};
      return FaultyFrontEnd::CompileSource(source, build);
    }

   private:
    bool lto_;
  };
  for (const bool lto : {true, false}) {
    const BrokenBaseline front_end(wrong_op_, lto);
    const Verdict verdict =
        Must(Examine({&front_end}, subject_, Must(routes::ParseBuild({lto ? "-dlto" : "-O3"}))));
    EXPECT_EQ(verdict.name(), "front end wrong code");
    EXPECT_THAT(verdict.agrees,
                ::testing::Contains(lto ? "cuda sm_90a -G -rdc=true" : "cuda sm_90a -G -dlto"));
  }
}

TEST_F(Verdicts, ASubnormalThatEqualsZeroIsNeverTheLesserOrGreater) {
  const std::string body =
      "var x: f32 var y: f32\nload x, in[0]\nmin.f32 y, x, 0\nstore out[0], y\n"
      "max.f32 y, 0x80000000, x\nstore out[4], y";
  for (const char* input : {"01000000", "01000080", "00000080"})
    EXPECT_EQ(OfReal(CaseOf(body, input), {"--ftz=true"}), "pass") << input;
}

TEST_F(Verdicts, AHeadersBugIsNoDisputeInAnyStandard) {
  const ir::Case test =
      CaseOf("var x: ue8m0\ncast.rz.nosat.ue8m0.f64 x, 0x47f0000000000000\nstore out[0], x");
  EXPECT_EQ(OfReal(test, {"-std=c++14"}), "front end wrong code");
  EXPECT_EQ(OfReal(test, {"-std=c++20"}), "front end wrong code");
}

TEST_F(Verdicts, ADebugBuildWithLtoIsNotGivenTwoUnits) {
  const ir::Case test = CaseOf("var x: u32\ncall extern {\nnot.b32 x, x\n}\nstore out[0], x");
  EXPECT_EQ(OfReal(test, {"sm_100a", "-G", "-dlto"}), "pass");
}

}  // namespace
}  // namespace warpsmith::oracles
