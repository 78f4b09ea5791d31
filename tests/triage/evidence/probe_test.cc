#include "triage/evidence/probe.h"

#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/evidence/explanation.h"
#include "triage/evidence/versions.h"

namespace warpsmith::triage {
namespace {

class RefusingGpu : public EmulatedGpu {
 public:
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    return std::vector<runtime::RunResult>(job.launches.size(),
                                           {runtime::RunResult::kRefused, "too many registers"});
  }
};

TEST(Probe, ALaunchThatIsRefusedIsNoPass) {
  const oracles::Subject subject =
      Must(oracles::MakeSubject(CaseOf("var x: u32 load x, in[0] store out[0], x")));
  const FakePtxas ptxas = FakePtxas::Miscompiling(Replacing("no such text", ""));
  const oracles::Verdict wrong{.kind = oracles::Verdict::kWrongCode,
                               .stage = oracles::Stage::kPtxas};
  const ir::Build build{&ir::kPtxLanguage};
  const auto outcome = [&](runtime::Executor& gpu) {
    const oracles::Testbed testbed{&ptxas, {&gpu}};
    return std::pair(
        Must(TryVersion({Must(routes::FindToolchain()), testbed}, subject, build, wrong, 2)).text(),
        Must(FindGoodBuild(testbed, subject, build, wrong)).has_value());
  };
  EmulatedGpu running;
  RefusingGpu refusing;
  EXPECT_THAT(outcome(running), ::testing::Pair("passes 2 of 2", true));
  EXPECT_THAT(outcome(refusing), ::testing::Pair("does not run it", false));
}

}  // namespace
}  // namespace warpsmith::triage
