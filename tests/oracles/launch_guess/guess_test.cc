#include "oracles/launch_guess/guess.h"

#include "ir/launch/launch_text.h"
#include "oracles/judge/reference.h"
#include "oracles/judge/verdict.h"
#include "ptx/rewrite/retarget.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

absl::StatusOr<std::vector<ir::Launch>> Guess(const std::string& ptx) {
  const ptx::Module module = Must(ptx::ReadModule(ptx));
  return GuessLaunches({module, "k", InferSignature(module, *module.Find("k"))});
}

TEST(Guess, TellsPointersFromNumbersAndCutsBuffersToWhatIsUsed) {
  const std::vector<ir::Launch> launches =
      Must(Guess(R"(.version 8.4 .target sm_90a .address_size 64
      .func put(.param .b64 to, .param .b32 x) {
        .reg .b64 %a; .reg .b32 %x; ld.param.b64 %a, [to]; ld.param.b32 %x, [x]; st.b32 [%a+60], %x; ret;
      }
      .entry k(.param .u64 offset, .param .align 8 .b8 view[24], .param .u64 out) {
        .reg .b64 %q<4>; .reg .b32 %r<2>; .param .b64 a; .param .b32 b;
        ld.param.u64 %q0, [offset]; ld.param.u64 %q1, [view+8]; ld.param.b32 %r1, [view+16];
        cvta.to.global.u64 %q1, %q1; and.b64 %q0, %q0, 4; add.s64 %q2, %q0, %q1;
        ld.global.b32 %r0, [%q2]; mul.rn.f32 %r0, %r0, %r1;
        ld.param.u64 %q3, [out]; st.param.b64 [a], %q3; st.param.b32 [b], %r0; call put, (a, b); ret;
      })"));
  using ::testing::StartsWith;
  EXPECT_THAT(LaunchFlags(launches[0]),
              ::testing::ElementsAre("--kernel", "k", "--block", "32", "--arg", StartsWith("u64:"),
                                     "--arg", "u64:0x0", "--arg", StartsWith("+small:f32:16:"),
                                     "--arg", StartsWith("+u32:0x"), "--arg", "+u32:0x0", "--arg",
                                     StartsWith("small:u32:64:")));
}

TEST(Guess, AKernelThatIgnoresItsThreadsRunsAloneAndOneThatRacesIsRefused) {
  const std::string add =
      "ld.global.b32 %r1, [%out]; add.s32 %r1, %r1, %r0; st.global.b32 [%out], %r1;";
  for (const ir::Launch& launch : Must(Guess(PtxKernel("mov.b32 %r0, 1;" + add))))
    EXPECT_EQ(ir::Volume(launch.block), 1);
  EXPECT_THAT(ErrorOf(Guess(PtxKernel("mov.u32 %r0, %tid.x;" + add))), HasSubstr("a race"));
  EXPECT_THAT(ErrorOf(Guess(PtxKernel("st.global.b32 [%out+-4], 1;"))),
              HasSubstr("no guessed launch is safe"));
}

TEST(Retarget, ChangesOnlyWhatTheTargetOrToolchainLacks) {
  const auto changes = [](const std::string& head, const ir::Arch& arch, int newest) {
    const ptx::Retargeted result = Retarget(head, Must(ptx::ReadModule(head)), arch, newest);
    return result.changes.empty() ? "" : result.ptx;
  };
  EXPECT_EQ(changes(".version 8.8\n.target sm_100a, debug", {}, 84),
            ".version 8.4\n.target sm_90a, debug");
  EXPECT_EQ(changes(".version 8.0 .target sm_90a", {120, "a"}, 90), ".version 8.7 .target sm_120a");
  EXPECT_EQ(changes(".version 7.0 .target sm_80", {}, 90), "");
  EXPECT_EQ(changes(".version 6.0 .target sm_70", {}, 90), "");
}

class BeyondTheEmulator : public ::testing::Test {
 protected:
  Verdict Of(const std::string& optimised, const std::vector<runtime::Executor*>& executors) {
    // This GPU knows the instruction by another name.
    const FakePtxas ptxas([&](const std::string& ptx, const ir::Build& build) {
      return runtime::Compiled{
          .output = Replacing("vshl.u32.u32.u32.sat.wrap",
                              build.level == ir::Level::kO0 ? "sub.u32" : optimised)(ptx)};
    });
    EXPECT_EQ(SetReference({&ptxas, executors}, {&ir::kPtxLanguage}, subject_.ptx, subject_),
              absl::OkStatus());
    EXPECT_THAT(std::string(subject_.doubt.message()), HasSubstr("line 10: the emulator lacks"));
    return Must(Examine({&ptxas, executors}, subject_, {&ir::kPtxLanguage}));
  }

  EmulatedGpu gpu_;
  Subject subject_{
      .ptx = PtxKernel("vshl.u32.u32.u32.sat.wrap %r0, 9, 2; st.global.b32 [%out], %r0;"),
      .launches = {
          {.kernel = "k",
           .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}}}};
};

TEST_F(BeyondTheEmulator, BuildsAreComparedWithEachOther) {
  EXPECT_EQ(Of("sub.u32", {&gpu_}).name(), "pass");
  EXPECT_EQ(Of("add.u32", {&gpu_}).detail, "buffer 0, byte 0: expected 07000000, got 0b000000");
  EXPECT_TRUE(subject_.seen_to_be_safe);
}

TEST_F(BeyondTheEmulator, WithNoGpuItIsOnlyCompiled) {
  EXPECT_EQ(Of("add.u32", {}).name(), "compiled only");
}

}  // namespace
}  // namespace warpsmith::oracles
