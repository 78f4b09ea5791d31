#include "fuzz/campaign/plan.h"

#include <map>

#include "tests/testing/support.h"

namespace warpsmith::fuzz {
namespace {

TEST(BatchSchedule, NamedTargetsGetEqualSharesAndTheFeaturesThatTheyHave) {
  runtime::Toolchain toolchain = Must(routes::FindToolchain());
  toolchain.targets = {"sm_80", "sm_90a", "sm_120a"};
  const BatchSchedule schedule =
      Must(BatchSchedule::Make({.seed = 1,
                                .routes = {&routes::PtxRoute()},
                                .toolchains = {toolchain},
                                .targets = {{80, ""}, {103, "a"}, {90, "a"}, {120, "a"}},
                                .shares_targets_evenly = true}));
  std::map<std::string, int> batches;
  for (int batch = 0; batch < 30; ++batch) {
    const Assignment assignment = schedule.At(batch);
    const ir::Arch& target = assignment.builds[0].arch;
    ++batches[target.name()];
    EXPECT_EQ(assignment.features.forbidden[ir::kTma], target.number == 80);
  }
  EXPECT_EQ(batches, (std::map<std::string, int>{{"sm_80", 10}, {"sm_90a", 10}, {"sm_120a", 10}}));
}

}  // namespace
}  // namespace warpsmith::fuzz
