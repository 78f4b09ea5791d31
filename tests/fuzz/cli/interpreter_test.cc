// The commands where the SASS interpreter runs the machine code.

#include "support/json.h"
#include "tests/testing/mock_gpu.h"

namespace warpsmith {
namespace {

using ::testing::AllOf;

class Interpreting : public MockGpu {
 protected:
  Interpreting() {
    Write("sum.ptx", Cat("// launch: --arg zeros:4 --arg hex:0500000003000000\n",
                         PtxKernel("ld.global.u32 %r0, [%in]; ld.global.u32 %r1, [%in+4];\n"
                                   "add.u32 %r2, %r0, %r1; st.global.u32 [%out], %r2;")));
    Write("one.cu", "// launch: --arg zeros:4\n__global__ void k(int* out) { *out = 1; }\n");
  }

  // A ptxas that subtracts where it should add, at -O3 for this target.
  void WriteMiscompilingPtxas(const std::string& target) {
    Write("ptxas", Cat("#!/bin/sh\ncase \"$*\" in *=", target,
                       "\\ *-O3*) sed -i s/add.u32/sub.u32/ kernel.ptx;; esac\nexec ",
                       ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
    Shell("chmod +x ptxas");
  }
  Json JsonOf(const std::string& command, int status = 0) {
    return Json::parse(Shell(command + " --json 2>/dev/null", status));
  }
  static constexpr const char* kFuzz =
      "warpsmith fuzz --on cpu --route ptx --seed 1 --avoid none --baseline-share 0 --out night "
      "--features no-tma,no-cooperation,no-calls,no-tensors ";
};

TEST_F(Interpreting, RunPrintsTheMachineCodesResultOnlyWhenAsked) {
  WriteMiscompilingPtxas("sm_90a");
  const std::string run = "warpsmith run sum.ptx --toolchain ./ptxas ";
  EXPECT_EQ(Shell(run + "--on sass --build -O3"), "02000000\n0500000003000000\n");
  EXPECT_EQ(Shell(run + "--on sass --build -O0"), "08000000\n0500000003000000\n");
  EXPECT_EQ(Shell(run + "--on cpu --build -O3"), "08000000\n0500000003000000\n");
  EXPECT_EQ(JsonOf(run + "--on sass")["on"], "sass");
}

TEST_F(Interpreting, CheckTriesEachTargetAndSaysWhatShowedTheBug) {
  WriteMiscompilingPtxas("sm_120a");
  const std::string check = "warpsmith check sum.ptx --on cpu --toolchain ./ptxas --build -O3 ";
  EXPECT_THAT(Shell(check), AllOf(HasSubstr("verdict: pass"), HasSubstr("on no GPU: sm_90a")));
  EXPECT_THAT(Shell(check + "--arch sm_80 --arch sm_120a", 1),
              AllOf(HasSubstr("verdict: ptxas wrong code"), HasSubstr("ptx sm_120a -O3\n"),
                    HasSubstr("shown by: only the SASS interpreter")));
  const Json all = JsonOf(check + "--arch all", 1);
  EXPECT_EQ(all["shown_by"], "interpreter");
  EXPECT_EQ(all["builds"].size(), 9);
}

TEST_F(Interpreting, OnlyAllLeavesOutATargetThatTheKernelCannotHave) {
  Write("elect.ptx", Cat("// launch: --block 32 --arg zeros:4 --arg zeros:4\n",
                         PtxKernel("elect.sync _|%p0, 0xffffffff; @%p0 st.global.u32 [%out], 1;")));
  const std::string check = "warpsmith check elect.ptx --on cpu --build -O3 ";
  Shell(check + "--arch all");
  EXPECT_THAT(Shell(check + "--arch sm_90a,sm_80", 3), HasSubstr("sm_90 or higher"));
  EXPECT_THAT(Shell("warpsmith run sum.ptx --arch all", 2), HasSubstr("takes one target"));
  Shell("warpsmith run sum.ptx --arch sm_80 --arch sm_90a", 2);
}

TEST_F(Interpreting, ItTakesTheTargetsThatTheGpuCannotRun) {
  Mocked("");
  EXPECT_THAT(Shell("./mocked check sum.ptx --on gpu --arch sm_100a --build -O3"),
              AllOf(HasSubstr("does not run sm_100a"), HasSubstr("on no GPU: sm_100a")));
  EXPECT_EQ(JsonOf("./mocked run sum.ptx --arch sm_100a")["on"], "sass");
  // The mock stores nothing, so only a build that it has run can be wrong.
  const Json both = JsonOf("./mocked check sum.ptx --arch sm_90a,sm_100a --build -O3", 3);
  EXPECT_EQ(both["builds"][0]["shown_by"], "hardware");
  EXPECT_EQ(both["builds"].back()["verdict"], "pass");
}

TEST_F(Interpreting, PtxThatIsRetargetedToTheGpuIsTriedForItsOwnTargetToo) {
  Mocked("");
  Shell("sed -i 's/8.4/8.7/; s/sm_90a/sm_120a/' sum.ptx");
  WriteMiscompilingPtxas("sm_120a");
  const Json report = JsonOf("./mocked check sum.ptx --toolchain ./ptxas --build -O3", 1);
  EXPECT_EQ(report["builds"][0]["build"], "ptx sm_90a -O3");
  EXPECT_EQ(report["builds"].back()["verdict"], "ptxas wrong code");
}

TEST_F(Interpreting, WithNoNvdisasmNothingPassesAndTheMendIsNamed) {
  const auto names_mend = HasSubstr("warpsmith toolchain add nvdisasm");
  const std::string without = "WARPSMITH_NVDISASM= warpsmith ";
  for (const char* file : {"sum.ptx", "one.cu"})
    EXPECT_THAT(Shell(Cat(without, "check --on cpu --build -O3 --arch sm_90a ", file), 3),
                AllOf(names_mend, HasSubstr("verdict: compiled only")));
  EXPECT_THAT(Shell(without + "run sum.ptx --on sass", 2), names_mend);
  EXPECT_THAT(Shell(without + "doctor --on cpu"), names_mend);
  EXPECT_THAT(Shell(without + "sweep --on cpu cvt.rn.f16.f32"),
              AllOf(names_mend, HasSubstr("only the PTX was checked")));
  EXPECT_THAT(Shell(Cat("WARPSMITH_NVDISASM= ", kFuzz, "--cases 2")),
              AllOf(names_mend, HasSubstr("2 as nothing here runs its machine code")));
}

TEST_F(Interpreting, StatusGivesTheJudgedShareOfEachTarget) {
  Shell(Cat(kFuzz, "--build -O1 --arch sm_120a --cases 2 --reduce-share 0"));
  const Json target = JsonOf("warpsmith status night")["targets"]["sm_120a"];
  EXPECT_EQ(target["cases"], 2);
  int64_t counted = target["judged"];
  EXPECT_GT(counted, 0);
  for (const Json& count : target["unjudged"]) counted += count.get<int64_t>();
  EXPECT_EQ(counted, 2);
}

TEST_F(Interpreting, ABatchThatItRefusesWholeIsNoError) {
  WriteIdlePtxas();
  EXPECT_THAT(Shell(Cat(kFuzz, "--toolchain ./ptxas --arch sm_80 --arch sm_100a --cases 128")),
              AllOf(HasSubstr("judged:    sm_100a 0.0% of 64, sm_80 0.0% of 64"),
                    HasSubstr("unjudged:  128 as the SASS interpreter cannot load"),
                    Not(HasSubstr("warning"))));
}

TEST_F(Interpreting, ACampaignRefusesANamedTargetThatWouldGetNoBatch) {
  EXPECT_THAT(Shell("warpsmith fuzz --on cpu --arch sm_90a,sm_80 --features tma", 2),
              HasSubstr("not sm_80"));
  EXPECT_THAT(Shell("warpsmith fuzz --on cpu --arch sm_90a,sm_999", 2), HasSubstr("no sm_999"));
}

TEST_F(Interpreting, BenchShowsItsShareOfTheTime) {
  const Json route = JsonOf("warpsmith bench --on cpu --route ptx --cases 2 --jobs 1")["routes"][0];
  EXPECT_GT(route["time_shares"]["interpreting"], 0.0);
  EXPECT_GT(route["compile_only_rate"], 0.0);
}

}  // namespace
}  // namespace warpsmith
