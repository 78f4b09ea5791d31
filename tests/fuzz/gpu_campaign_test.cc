// This needs a GPU, and is skipped without one.

#include "fuzz/campaign.h"
#include "runtime/gpu.h"
#include "tests/support/fakes.h"
#include "tests/support/support.h"

namespace warpsmith {
namespace {

TEST(CampaignOnGpu, OutlivesTwentyFaultsAndAKernelThatOverruns) {
  constexpr int kPlanted = 21;
  absl::StatusOr<std::unique_ptr<Gpu>> gpu = Gpu::Open(WarpsmithBinary(), absl::Milliseconds(300));
  if (!gpu.ok() || !(*gpu)->Runs({})) GTEST_SKIP() << "no GPU runs sm_90a";
  const NvidiaCompiler real = RealCompiler();
  std::atomic<int> batches = 0;
  // The slow one ends by itself after two seconds.
  const std::array<std::string, 3> plants = {
      "{ .reg .b64 %t<2>; .reg .pred %w; mov.u64 %t0, %globaltimer; add.u64 %t0, %t0, 2000000000;"
      " WAIT: mov.u64 %t1, %globaltimer; setp.lt.u64 %w, %t1, %t0; @%w bra WAIT; }",
      "trap;", "{ .reg .b64 %nowhere; mov.u64 %nowhere, 8; st.global.b32 [%nowhere], 1; }"};
  const FakePtxas ptxas([&](std::string ptx, const Build& build) {
    // Only a whole batch has a last kernel, and it gets its plant once.
    const size_t last = ptx.find("k63(");
    const int number = last == std::string::npos ? kPlanted : batches++;
    if (number < kPlanted)
      ptx.insert(ptx.find("mov.u32 %thread", last), plants[number == 0 ? 0 : 1 + (number % 2)]);
    return Must(real.Assemble(ptx, build));
  });
  const Toolchain toolchain = Must(FindToolchain());
  Campaign::Options options{{.seed = 1, .routes = {Route::kPtx}, .toolchains = {toolchain}},
                            {{{toolchain, {&ptxas, gpu->get()}}}},
                            kPlanted + 3,
                            (kPlanted + 3) * kBatchSize};
  options.reduce_share = 0;
  options.finishes_triage = false;
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const std::unique_ptr<Store> store = Must(Store::Open(folder.path(), Store::kRun));
  std::atomic<bool> stop = false;
  ASSERT_EQ(Campaign(options, *store, stop).Run([] {}), absl::OkStatus());
  const CampaignState state = Must(store->Read());
  EXPECT_EQ(state.total("cases"), options.cases);
  EXPECT_EQ(state.total("tool_errors"), 0);
  EXPECT_GE(state.total("verdict_flaky"), kPlanted);
}

}  // namespace
}  // namespace warpsmith
