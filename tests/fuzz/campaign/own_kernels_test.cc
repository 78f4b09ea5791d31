#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class OwnKernelsOfAUser : public CommandLine {
 protected:
  void WriteKernel(const std::string& name, const std::string& work) {
    Write(name, "// launch: --block 1 --arg zeros:4 --arg hex:0700000009000000\n" +
                    PtxKernel(Cat(".reg .b32 %sum; ld.global.v2.u32 {%r0, %r1}, [%in];\n", work,
                                  "\nst.global.u32 [%out], %sum;")));
  }

  const std::string fuzz =
      "warpsmith fuzz --on cpu --route ptx --jobs 1 --seed 1 --cases 64 --reduce-share 0 "
      "--features no-tma,no-casts,no-tensors,no-branches ";
};

TEST_F(OwnKernelsOfAUser, ABugThatOnlyAMutantHasIsFiledUnderTheKernelsFile) {
  WriteKernel("my sum.ptx", "add.s32 %sum, %r0, %r1;");
  WriteCrashingPtxas("'%sum, .*0x'");
  Shell("warpsmith check 'my sum.ptx' --on cpu --toolchain ./ptxas --build -O3");
  Shell(fuzz + "--toolchain ./ptxas --kernels 'my sum.ptx' --out night");
  EXPECT_THAT(Shell("warpsmith list night --json"), HasSubstr("my sum.ptx"));
  EXPECT_GT(StateOf("night").total("verdict_ptxas crash"), 0);
}

TEST_F(OwnKernelsOfAUser, MutantsOfARightCompilerPassOrAreDropped) {
  WriteKernel("loop.ptx",
              "mov.b32 %sum, 0;\nagain:\nadd.s32 %sum, %sum, %r1;\nsub.s32 %r0, %r0, 1;\n"
              "setp.ne.s32 %p0, %r0, 0;\n@%p0 bra again;");
  Shell(fuzz + "--kernels loop.ptx --out night");
  const triage::CampaignState state = StateOf("night");
  EXPECT_GT(state.total("kernel_mutants_judged"), 0);
  EXPECT_EQ(state.total("verdict_disputed") + state.total("tool_errors"), 0);
}

TEST_F(OwnKernelsOfAUser, WithNoneToMutateItSaysWhyAndLeavesNoFolder) {
  WriteKernel("copy.ptx", "ld.global.u32 %sum, [%in];");
  EXPECT_THAT(Shell(fuzz + "--kernels copy.ptx --out night", 2), HasSubstr("computes nothing"));
  EXPECT_THAT(Shell(fuzz + "--kernels missing.ptx --out night", 2), HasSubstr("missing.ptx"));
  Shell("test ! -e night");
}

}  // namespace
}  // namespace warpsmith::fuzz
