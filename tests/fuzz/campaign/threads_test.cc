// scripts/test-threads also runs this under ThreadSanitizer.

#include "fuzz/campaign/campaign.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::fuzz {
namespace {

TEST(CampaignThreads, ShareTheGpuTheQueueAndTheStoreAndLoseNoFailure) {
  constexpr int kShortBatches = 8;
  // Every kernel stores, so every kernel meets this crash.
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build& build) {
    const bool crashes = build.level != ir::Level::kO0 && Contains(ptx, "st.global");
    return runtime::Compiled{crashes ? runtime::Compiled::kCrash : runtime::Compiled::kOk, ptx,
                             "died"};
  });
  EmulatedGpu gpu;
  const runtime::Toolchain toolchain = Must(routes::FindToolchain());
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const auto store = Must(triage::Store::Open(folder.path(), triage::Store::kRun));
  // With one case left in each batch, the jobs meet often and a sanitizer has little to run.
  for (int batch = 0; batch < kShortBatches; ++batch)
    ASSERT_EQ(store->RecordBatch(batch, kBatchSize - 1, {}, {}), absl::OkStatus());

  const Campaign::Options options{
      {.seed = 1,
       .routes = {&routes::PtxRoute()},
       .features = Must(ir::ParseFeatures(
           {"no-tma", "no-cooperation", "no-calls", "no-tensors", "no-casts"}, {})),
       .toolchains = {toolchain},
       .pinned = {"-O3"},
       .baseline_share = 1},
      {{{toolchain, {&ptxas, {&gpu}}}}},
      4,
      kShortBatches * kBatchSize};
  std::atomic<bool> stop = false;
  ASSERT_EQ(Campaign(options, *store, stop).Run([&] { Must(store->Read()); }), absl::OkStatus());

  const triage::CampaignState state = Must(store->Read());
  EXPECT_EQ(state.total("failing_cases"), kShortBatches);
  ASSERT_FALSE(state.findings.empty());
  int64_t hits = 0;
  for (const triage::Finding& finding : state.findings) hits += finding.hits;
  EXPECT_EQ(hits + state.waiting, kShortBatches);
}

}  // namespace
}  // namespace warpsmith::fuzz
