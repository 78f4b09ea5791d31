// A real bug of ptxas that the real interpreter shows, and the mock GPU. That computes nothing, so
// every kernel is wrong on it.
#include "oracles/sass_emulator/sass_emulator.h"
#include "support/json.h"
#include "tests/testing/mock_gpu.h"
#include "triage/store/bug_tracker.h"

namespace warpsmith::fuzz {
namespace {

class Confirming : public MockGpu {
 protected:
  // The campaign `night` gets one finding, which only the interpreter has shown.
  void SetUp() override {
    const Path seed = Path(WARPSMITH_TEST_DATA) / "../../seeds/folded_add_s16x2_then_tf32.ws";
    const ir::Case test = Must(routes::ParseCase(Must(ReadFile(seed))));
    const routes::ToolchainCompiler compiler = RealCompiler();
    oracles::SassEmulator interpreter(nvdisasm_);
    const triage::Failure failure{test,
                                  Must(triage::ExamineCase({&compiler, {&interpreter}}, test))};
    ASSERT_EQ(failure.verdict.hazard(), oracles::Hazard::kUnwrittenRead) << failure.verdict.detail;
    triage::FindingDetails details{Summarize(failure), failure, test, {toolchain_}};
    details.finding.toolchain = toolchain_.name();
    const auto store = Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun));
    id_ = Must(triage::BugTracker(*store).RecordByForm(details)).id;
    Mocked("");
  }

  Json Listed(const std::string& folder = "night") {
    return Json::parse(Shell(Cat("warpsmith list --json ", folder))).at(0);
  }

  std::string id_;
};

TEST_F(Confirming, BisectAndExportNeedNoGpuAndOneConfirmsTheSameReproducer) {
  EXPECT_THAT(Shell("warpsmith bisect --on cpu --runs 1 night " + id_),
              HasSubstr("fails 1 of 1 on the interpreter"));
  EXPECT_THAT(Shell("warpsmith list night"), HasSubstr("  interpreter  "));
  Shell("warpsmith export --on cpu -o before night " + id_);
  EXPECT_THAT(Shell("cat before/report.md"),
              ::testing::AllOf(HasSubstr("only the SASS interpreter"), HasSubstr("by luck")));
  Shell("warpsmith corpus add night --name bug " + id_);
  EXPECT_THAT(Shell("cat seeds/bug.ws"), HasSubstr("// fails on sm_90a by interpreter: "));

  EXPECT_THAT(Shell("./mocked bisect night " + id_), HasSubstr("which confirmed it"));
  Shell("warpsmith export --on cpu -o after night " + id_);
  Shell("cmp before/repro.cu after/repro.cu && grep -q 'Shown by.*hardware' after/report.md");
}

TEST_F(Confirming, ACampaignOfTheCpuResumesWithAGpuAndAsksIt) {
  ASSERT_EQ(Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun))
                ->progress()
                .SaveSettings({{"on", "cpu"}}),
            absl::OkStatus());
  // The mock fails the trivial kernel that a campaign starts with, so sm_80 comes first.
  EXPECT_THAT(
      Shell("./mocked fuzz --out night --arch sm_80 --arch sm_90a --route ptx --duration 0.01s"),
      HasSubstr("which confirmed it"));
}

TEST_F(Confirming, CheckOfItsCaseAndAMergeAskTheGpu) {
  Shell("./mocked merge night -o unasked --on cpu && ./mocked merge night -o asked");
  EXPECT_EQ(Listed("unasked").at("shown_by"), "interpreter");
  EXPECT_EQ(Listed("asked").at("shown_by"), "hardware");
  EXPECT_EQ(Listed().at("confirmation"), "untried");
  Shell(Cat("cd night/findings/", id_, "; ../../../mocked check case.ws --build -O3; true"));
  EXPECT_EQ(Listed().at("confirmation"), "confirmed");
}

}  // namespace
}  // namespace warpsmith::fuzz
