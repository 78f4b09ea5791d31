// This needs a GPU, and is skipped without one.

#include <mutex>
#include <set>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/trials.h"
#include "runtime/device/gpu.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::fuzz {
namespace {

constexpr int kBatches = 24;

// How many batches end in a kernel that the real compiler gets wrong.
int CountRealFailures(const Plan& plan, const oracles::Testbed& testbed) {
  const BatchSchedule schedule = Must(BatchSchedule::Make(plan));
  int failures = 0;
  for (int batch = 0; batch < kBatches; ++batch) {
    triage::Totals unused;
    const Trials trials = Must(MakeTrials({.assignment = schedule.At(batch)}, unused));
    failures += Must(triage::ExamineCase(testbed, trials.all.back().test)).is_failure() ? 1 : 0;
  }
  return failures;
}

TEST(CampaignOnGpu, OutlivesTwentyFaultsAndAKernelThatOverruns) {
  absl::StatusOr<std::unique_ptr<runtime::Gpu>> gpu =
      runtime::Gpu::Open(WarpsmithBinary(), absl::Milliseconds(300));
  if (!gpu.ok() || !(*gpu)->Runs({})) GTEST_SKIP() << "no GPU runs sm_90a";
  const routes::ToolchainCompiler real = RealCompiler();
  std::mutex mutex;
  std::set<std::string> modules;
  std::atomic<int> planted = 0;
  // The slow one ends by itself after two seconds.
  const std::array<std::string, 3> plants = {
      "{ .reg .b64 %t<2>; .reg .pred %w; mov.u64 %t0, %globaltimer; add.u64 %t0, %t0, 2000000000;"
      " WAIT: mov.u64 %t1, %globaltimer; setp.lt.u64 %w, %t1, %t0; @%w bra WAIT; }",
      "trap;", "{ .reg .b64 %nowhere; mov.u64 %nowhere, 8; st.global.b32 [%nowhere], 1; }"};
  const FakePtxas ptxas([&](std::string ptx, const ir::Build& build) {
    // Only a whole batch has a last kernel, and it gets its plant once.
    const size_t last = ptx.find("k63(");
    std::unique_lock lock(mutex);
    const size_t number = modules.size();
    const bool is_new = last != std::string::npos && modules.insert(ptx).second;
    lock.unlock();
    if (is_new)
      ptx.insert(ptx.find("mov.u32 %thread", last), plants[number == 0 ? 0 : 1 + (number % 2)]);
    runtime::Compiled compiled = Must(real.Assemble(ptx, build));
    planted += is_new && compiled.ok() ? 1 : 0;
    return compiled;
  });
  const runtime::Toolchain toolchain = Must(routes::FindToolchain());
  Campaign::Options options{{.seed = 1, .routes = {&routes::PtxRoute()}, .toolchains = {toolchain}},
                            {{{toolchain, {&ptxas, {gpu->get()}}}}},
                            kBatches,
                            kBatches * kBatchSize};
  options.reduce_share = 0;
  options.finishes_triage = false;
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const std::unique_ptr<triage::Store> store =
      Must(triage::Store::Open(folder.path(), triage::Store::kRun));
  std::atomic<bool> stop = false;
  ASSERT_EQ(Campaign(options, *store, stop).Run([] {}), absl::OkStatus());
  const triage::CampaignState state = Must(store->Read());
  EXPECT_EQ(state.total("cases"), options.cases);
  EXPECT_EQ(state.total("tool_errors"), 0);
  // A plant fails but once, so it is flaky unless its kernel also hits a real bug.
  const int flaky = planted - CountRealFailures(options.plan, {&real, {gpu->get()}});
  EXPECT_GE(planted, 21);
  EXPECT_GE(state.total("verdict_flaky"), flaky) << "of " << planted;
}

}  // namespace
}  // namespace warpsmith::fuzz
