#include "generators/mutate/mutate.h"

#include "generators/mutate/taint.h"
#include "generators/program/generate.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/screen.h"
#include "oracles/judge/subject.h"
#include "tests/testing/support.h"

namespace warpsmith::generators {
namespace {

// The last of a line of `generations`, each crossed with a fresh kernel.
ir::Case Descendant(uint64_t seed, int generations, const ir::FeatureRequest& request,
                    const ir::Build& build) {
  ir::Case test = GenerateCase(seed, request, build);
  for (int i = 1; i <= generations; ++i) {
    const ir::Case donor = GenerateCase(seed + (uint64_t{1000} * i), {}, build);
    test = Mutate(test, &donor.program, seed + i, request, build).value_or(test);
  }
  return test;
}

TEST(Mutate, MutantsAreValidNewAndKeepToTheRequestAndDoNotGrow) {
  const ir::FeatureRequest request = Must(ir::ParseFeatures({"casts", "no-branches"}, {}));
  int judged = 0;
  int operations = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const ir::Case mutant = Descendant(seed, 25, request, {});
    ASSERT_EQ(Verify(mutant), absl::OkStatus());
    EXPECT_NE(mutant.program, GenerateCase(seed, request, {}).program);
    EXPECT_TRUE(FeaturesOf(mutant.program)[ir::kCasts] &&
                !FeaturesOf(mutant.program)[ir::kBranches]);
    EXPECT_EQ(PrintCase(Must(routes::ParseCase(PrintCase(mutant)))), PrintCase(mutant));
    judged += oracles::ExpectedResults(mutant).ok() ? 1 : 0;
    operations += CountOperations(mutant);
  }
  EXPECT_GE(judged, 36);
  EXPECT_LT(operations / 40, 120);
}

TEST(Mutate, MutantsBuildAndTheFrontEndAgreesWithTheirReference) {
  ir::Build fast;
  fast.Set(ir::BuildOption::kFastMath);
  const routes::ToolchainCompiler compiler = RealCompiler();
  for (const ir::Build& build : {ir::Build{}, fast}) {
    std::vector<oracles::Trial> trials;
    for (uint64_t seed = 0; seed < 24; ++seed) {
      const std::optional<ir::Case> mutant =
          Mutate(Descendant(seed, 4, {}, {}), nullptr, seed, {}, build);
      if (mutant && oracles::ExpectedResults(*mutant).ok())
        trials.push_back({*mutant, Must(oracles::ExpectedResults(*mutant))});
    }
    EXPECT_GE(trials.size(), 20);
    for (const oracles::Screened& screened : Must(oracles::Screen({&compiler}, trials, build)))
      EXPECT_FALSE(screened.suspect());
  }
}

TEST(Mutate, AParentThatTheTargetCannotTakeHasNoMutant) {
  // A TMA store is never pruned away, so any seed keeps the copy.
  const ir::Case parent = Must(routes::ParseKernel(R"(warpsmith 3
      kernel threads 32 in 16 out 16 {
        tensor u32<32> box <32>  tile 128 slice 4
        tma_store tensor0[0], tile0
      })"));
  EXPECT_TRUE(Mutate(parent, nullptr, 1, {}, {}));
  EXPECT_FALSE(Mutate(parent, nullptr, 1, {}, {.arch = {80, ""}}));
}

TEST(Taint, WhatMayBeOpenIsFollowedToWhereItSteers) {
  const auto uses = [](const std::string& op) {
    return CountTaintedUses(CaseOf("var x: u32\nvar y: u32\nvar z: u32\nvar p: pred\nload x, "
                                   "in[0]\nloop 2 {\nsetp.eq.u32 p, z, 0\nmov.u32 z, y\n" +
                                   op + " y, x, x\n}\n@p store out[0], x")
                                .program,
                            {});
  };
  EXPECT_EQ(uses("add.u32"), 0);
  EXPECT_EQ(uses("div.u32"), 1);
}

}  // namespace
}  // namespace warpsmith::generators
