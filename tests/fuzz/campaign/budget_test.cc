#include "fuzz/campaign/budget.h"

#include "fuzz/campaign/plan.h"
#include "support/text.h"
#include "tests/testing/support.h"
#include "triage/store/bug_tracker.h"

namespace warpsmith::fuzz {
namespace {

struct Spent {
  std::string trait;
  int64_t seconds;
  int64_t findings;
};

Budget BudgetOf(const std::vector<Spent>& all) {
  triage::Totals totals;
  for (const auto& [trait, seconds, findings] : all) {
    totals[kKernelsOfTrait + trait] = 1;
    totals[kTimeOfTrait + trait] = seconds * 1'000'000;
    totals[triage::kFindingsOfTrait + trait] = findings;
  }
  return Budget(totals);
}

TEST(Budget, ExpectsOfEachTraitItsShareOfTheTimeOfItsDimension) {
  const Budget budget = BudgetOf({{"tma=yes", 30, 2}, {"tma=no", 10, 18}, {"size=small", 40, 20}});
  EXPECT_DOUBLE_EQ(budget.yields().at("tma=yes").expected, 15);
  EXPECT_DOUBLE_EQ(budget.yields().at("tma=no").expected, 5);
  EXPECT_LT(budget.Weight({"tma=yes"}), 0.5);
  EXPECT_GT(budget.Weight({"tma=no"}), 2);
  EXPECT_DOUBLE_EQ(budget.Weight({"size=small", "never=seen"}), 1);
}

TEST(Budget, OneFindingHardlyMovesIt) {
  EXPECT_NEAR(BudgetOf({{"tma=yes", 10, 1}, {"tma=no", 10, 0}}).Weight({"tma=yes"}), 1, 0.1);
}

int OddChoicesOfAThousand(const Budget& budget) {
  const auto traits = [](uint64_t seed) { return Traits{Cat("odd=", seed % 2)}; };
  int odd = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed)
    odd += static_cast<int>(budget.Choose(seed, traits) % 2);
  return odd;
}

TEST(Budget, LeansToWhatFindsAndNeverGivesUpTheRest) {
  EXPECT_EQ(OddChoicesOfAThousand(BudgetOf({{"odd=0", 10, 0}, {"odd=1", 90, 0}})), 500);
  const int odd = OddChoicesOfAThousand(BudgetOf({{"odd=0", 50, 0}, {"odd=1", 50, 1000}}));
  EXPECT_GT(odd, 720);
  EXPECT_LT(odd, 880);
}

TEST(Budget, ShiftsBatchesAmongRoutesAndKeepsTheirNumbers) {
  const BatchSchedule schedule =
      Must(BatchSchedule::Make({.seed = 1,
                                .routes = {&routes::CudaRoute(), &routes::PtxRoute()},
                                .toolchains = {Must(routes::FindToolchain())}}));
  const auto in_cpp = [&](const Budget& budget) {
    int batches = 0;
    for (int batch = 0; batch < 400; ++batch) {
      const Assignment assignment = schedule.At(batch, budget);
      EXPECT_EQ(assignment.batch, batch);
      batches += assignment.builds[0].has_front_end() ? 1 : 0;
    }
    return batches;
  };
  const int usual = in_cpp({});
  EXPECT_LT(in_cpp(BudgetOf({{"route=cuda", 50, 0}, {"route=ptx", 50, 100}})), usual * 2 / 3);
  EXPECT_GT(in_cpp(BudgetOf({{"route=cuda", 50, 100}, {"route=ptx", 50, 0}})), usual * 3 / 2);
}

}  // namespace
}  // namespace warpsmith::fuzz
