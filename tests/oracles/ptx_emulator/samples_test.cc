#include "oracles/ptx_emulator/samples.h"

#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

// The first word of the output, from a warp that runs `body`.
ir::Value Sampled(const std::string& body, int samples = kFirstSamples) {
  const Kernel kernel = Must(DecodeKernel(Must(ptx::ReadModule(PtxKernel(body))), "k",
                                          {.fusing = DecodeOptions::kUnnamed}));
  ir::Launch launch{
      .kernel = "k",
      .block = {32, 1, 1},
      .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
  launch.samples = samples;
  Rehearsal report{.steps = kMostSteps};
  return LoadValue(Must(EmulateReference(kernel, launch, report))[0], 0, 4);
}

TEST(Samples, TheWinnerOfRivalStoresIsOpen) {
  EXPECT_EQ(Sampled("mov.u32 %r0, %tid.x; st.volatile.global.b32 [%out], %r0;").open, LowMask(32));
  EXPECT_EQ(Sampled("st.volatile.global.b32 [%out], 7;").open, 0);
}

TEST(Samples, EqualProductsNeedNotCancel) {
  EXPECT_NE(Sampled("mul.f32 %r0, 0f3E99999A, 0f3FB8AA3B; mul.f32 %r1, 0f3E99999A, 0f3FB8AA3B;"
                    "sub.f32 %r0, %r0, %r1; st.global.b32 [%out], %r0;",
                    kMostSamples)
                .open,
            0);
}

TEST(Samples, ALongSumOfApproximateTermsKeepsItsUpperBits) {
  std::string body = "mov.b32 %r1, 0f00000000;";
  for (int i = 0; i < 200; ++i) body += "ex2.approx.f32 %r0, 0f3E99999A; add.rn.f32 %r1, %r1, %r0;";
  const ir::Value sum = Sampled(body + "st.global.b32 [%out], %r1;");
  EXPECT_NEAR(std::bit_cast<float>(static_cast<uint32_t>(sum.bits)), 246.229, 0.01);
  EXPECT_LT(sum.open, 1 << 12);
}

}  // namespace
}  // namespace warpsmith::oracles
