#include "triage/evidence/probe.h"

#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/evidence/good_build.h"
#include "triage/evidence/versions.h"

namespace warpsmith {
namespace {

class RefusingGpu : public EmulatedGpu {
 public:
  absl::StatusOr<std::vector<RunResult>> Run(const Job& job) override {
    return std::vector<RunResult>(job.launches.size(), {RunResult::kRefused, "too many registers"});
  }
};

TEST(Probe, ALaunchThatIsRefusedIsNoPass) {
  const Subject subject = Must(MakeSubject(CaseOf("var x: u32 load x, in[0] store out[0], x")));
  const FakePtxas ptxas = FakePtxas::Miscompiling(Replacing("no such text", ""));
  const Verdict wrong{.kind = Verdict::kWrongCode, .stage = Stage::kPtxas};
  const Build build{&kPtxLanguage};
  const auto outcome = [&](Executor& gpu) {
    const Testbed testbed{&ptxas, {&gpu}};
    return std::pair(
        Must(TryVersion({Must(FindToolchain()), testbed}, subject, build, wrong, 2)).text(),
        Must(FindGoodBuild(testbed, subject, build, wrong)).has_value());
  };
  EmulatedGpu running;
  RefusingGpu refusing;
  EXPECT_THAT(outcome(running), ::testing::Pair("passes 2 of 2", true));
  EXPECT_THAT(outcome(refusing), ::testing::Pair("does not run it", false));
}

}  // namespace
}  // namespace warpsmith
