#include "fuzz/campaign/campaign.h"

#include "ir/ws/ws_format.h"
#include "oracles/judge/screen.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::fuzz {
namespace {

class CampaignTest : public ::testing::Test {
 protected:
  absl::Status Fuzz(const runtime::Compiler& compiler, int64_t cases, int jobs = 2,
                    double baseline_share = 0) {
    std::atomic<bool> stop = false;
    const Campaign::Options options{
        {.seed = 1,
         .routes = {&routes::PtxRoute()},
         .features = Must(ir::ParseFeatures({"no-tma", "no-cooperation"}, {})),
         .toolchains = {Must(routes::FindToolchain())},
         .baseline_share = baseline_share},
        {{{Must(routes::FindToolchain()), {&compiler, {&gpu_}}}}},
        jobs,
        cases};
    return Campaign(options, *store_, stop).Run([] {});
  }
  triage::CampaignState State() { return Must(store_->Read()); }

  EmulatedGpu gpu_;
  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<triage::Store> store_ =
      Must(triage::Store::Open(folder_.path(), triage::Store::kRun));
};

TEST(TriageShare, IsDoubledUpToAHalfWhileBugsAreNew) {
  EXPECT_EQ(TriageShare(0.25, 9000, absl::Seconds(100)), 0.5);
  EXPECT_EQ(TriageShare(0.25, 9000, absl::Seconds(130)), 0.25);
  EXPECT_EQ(TriageShare(0.25, 5, absl::Hours(1)), 0.5) << "a slow machine has hardly begun";
  EXPECT_EQ(TriageShare(0.4, 9000, absl::ZeroDuration()), 0.5);
  EXPECT_EQ(TriageShare(0.75, 9000, absl::ZeroDuration()), 0.75);
  EXPECT_EQ(TriageShare(0, 0, absl::ZeroDuration()), 0);
}

FakePtxas CrashingOn(const std::string& text) {
  return FakePtxas([text](const std::string& ptx, const ir::Build&) {
    return runtime::Compiled{
        ptx.find(text) == std::string::npos ? runtime::Compiled::kOk : runtime::Compiled::kCrash,
        ptx, "died"};
  });
}

TEST_F(CampaignTest, WritesAFindingThatReplaysFromItsFolder) {
  const FakePtxas ptxas = FakePtxas::Miscompiling(Replacing("popc.b32", "clz.b32"));
  ASSERT_EQ(Fuzz(ptxas, 768), absl::OkStatus());
  const triage::CampaignState state = State();
  ASSERT_FALSE(state.findings.empty());
  EXPECT_THAT(state.findings[0].title, HasSubstr("ptxas -O1: popc.b32 gives "));
  const Path folder = folder_.path() / state.findings[0].folder;
  EXPECT_EQ(Must(triage::ExamineCase({&ptxas, {&gpu_}},
                                     Must(routes::ParseCase(Must(ReadFile(folder / "case.ws"))))))
                .name(),
            "ptxas wrong code");
  EXPECT_NE(Must(ReadFile(folder / "expected.txt")), Must(ReadFile(folder / "actual.txt")));
  EXPECT_THAT(Must(ReadFile(folder / "kernel.ptx")), HasSubstr("popc.b32"));
  EXPECT_THAT(Must(ReadFile(folder / "summary.txt")),
              HasSubstr("warpsmith check case.ws --build 'ptx sm_90a -O3' --toolchain 13.0"));
}

TEST_F(CampaignTest, ACrashIsAFindingAndTheCampaignGoesOn) {
  ASSERT_EQ(Fuzz(CrashingOn("brx.idx"), 64), absl::OkStatus());
  triage::CampaignState state = State();
  EXPECT_EQ(state.totals["cases"], 64);
  EXPECT_GT(state.totals["failing_cases"], 0);
  EXPECT_LT(state.totals["failing_cases"], 32);
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.findings[0].title, "ptxas, any level: switch crashes it");
}

TEST_F(CampaignTest, ABatchThatFailsOnlyTogetherIsKept) {
  ASSERT_EQ(Fuzz(CrashingOn(".entry k2("), 4, 1), absl::OkStatus());
  const triage::CampaignState state = State();
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(
      Must(routes::ParseCase(Must(ReadFile(folder_.path() / state.findings[0].folder / "case.ws"))))
          .neighbours.size(),
      2);
}

TEST_F(CampaignTest, BaselinesCatchWhatOnlyO0GetsWrong) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build& build) {
    return runtime::Compiled{
        .output = build.level == ir::Level::kO0 ? Replacing("shr.u", "shl.b")(ptx) : ptx};
  });
  ASSERT_EQ(Fuzz(ptxas, 16, 1, 0), absl::OkStatus());
  EXPECT_EQ(State().totals["failing_cases"], 0);
  ASSERT_EQ(Fuzz(ptxas, 32, 1, 1), absl::OkStatus());
  ASSERT_FALSE(State().findings.empty());
  EXPECT_EQ(State().findings[0].build, "ptx sm_90a -O0");
}

TEST_F(CampaignTest, ResumingAndMoreJobsGiveTheSameCases) {
  const FakePtxas ptxas = CrashingOn("no such text");
  ASSERT_EQ(Fuzz(ptxas, 150, 1), absl::OkStatus());
  triage::Totals at_once = State().totals;
  store_ = Must(triage::Store::Open(folder_.path() / "second", triage::Store::kRun));
  for (const int cases : {70, 70, 150}) ASSERT_EQ(Fuzz(ptxas, cases, 3), absl::OkStatus());
  triage::Totals resumed = State().totals;
  EXPECT_EQ(resumed["cases"], 150);
  EXPECT_EQ(resumed["bits_written"], at_once["bits_written"]);
}

TEST_F(CampaignTest, BrokenToolsStopItAndFileNothing) {
  const routes::ToolchainCompiler missing({.toolchain = {.ptxas = "/no/such/ptxas"}});
  EXPECT_THAT(Fuzz(missing, 100000).ToString(),
              HasSubstr("can make no progress: cannot start /no/such/ptxas"));
  EXPECT_TRUE(State().findings.empty());
}

TEST_F(CampaignTest, CrashesWithOtherMessagesAreOtherBugsAndAreAttributedUnreduced) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    for (const auto& [op, log] :
         {std::pair("popc.b32", "ptxas died of SIGSEGV"), {"popc.b64", "ptxas died of SIGABRT"}}) {
      if (ptx.find(op) != std::string::npos)
        return runtime::Compiled{runtime::Compiled::kCrash, "", log};
    }
    return runtime::Compiled{.output = ptx};
  });
  ASSERT_EQ(Fuzz(ptxas, 768), absl::OkStatus());
  const triage::CampaignState state = State();
  ASSERT_EQ(state.findings.size(), 2);
  EXPECT_THAT((std::array{state.findings[0].form, state.findings[1].form}),
              ::testing::UnorderedElementsAre("popc.b32", "popc.b64"));
  EXPECT_GT(state.total("failures_attributed"), 0);
}

TEST_F(CampaignTest, OpsThatCrashTogetherAreOneBugInOneKernelOrInTwo) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    const bool both =
        ptx.find("popc.b") != std::string::npos && ptx.find("brev.b") != std::string::npos;
    return runtime::Compiled{both ? runtime::Compiled::kCrash : runtime::Compiled::kOk, ptx};
  });
  ASSERT_EQ(Fuzz(ptxas, 768), absl::OkStatus());
  ASSERT_EQ(State().findings.size(), 1);
  EXPECT_THAT(State().findings[0].title,
              ::testing::AllOf(HasSubstr("popc.b"), HasSubstr("brev.b")));
  EXPECT_LE(State().findings[0].operations, 4);
}

TEST_F(CampaignTest, AHangCostsItsTimeLimitOnceForTheBatchAndOnceForTheKernel) {
  std::atomic<int> batches_that_hung = 0;
  const FakePtxas ptxas([&](const std::string& ptx, const ir::Build&) {
    const bool hangs = ptx.find("popc.b32") != std::string::npos;
    batches_that_hung += hangs && ptx.find(".entry k1(") != std::string::npos ? 1 : 0;
    return runtime::Compiled{hangs ? runtime::Compiled::kHang : runtime::Compiled::kOk, ptx};
  });
  std::vector<oracles::Trial> trials(8, {CaseOf("var x: u32")});
  trials[5].test = CaseOf("var x: u32\npopc.b32 x, x");
  const std::vector<oracles::Screened> screened =
      Must(oracles::Screen({&ptxas}, trials, {&ir::kPtxLanguage}));
  EXPECT_EQ(std::ranges::find_if(screened, &oracles::Screened::suspect) - screened.begin(), 5);
  EXPECT_EQ(batches_that_hung, 1);
}

}  // namespace
}  // namespace warpsmith::fuzz
