#include "tests/routes/toy/route.h"

#include "fuzz/campaign/batch.h"
#include "tests/testing/triaged.h"
#include "triage/export/export.h"

namespace warpsmith::routes {
namespace {

TEST(ANewRoute, TakesItsShareOfTheBatchesAndTheyPass) {
  const runtime::Toolchain toy = Must(FindToolchain("toy-1"));
  const fuzz::BatchSchedule schedule = Must(fuzz::BatchSchedule::Make(
      {.routes = {&PtxRoute(), &ToyRoute()}, .toolchains = {Must(FindToolchain()), toy}}));
  EXPECT_EQ(schedule.At(1).builds[0].language->name, "ptx");
  const fuzz::Assignment assignment = schedule.At(2);
  ASSERT_EQ(assignment.toolchain, 1);

  const ToolchainCompiler compiler = RealCompiler("toy-1");
  const fuzz::BatchResult result = Must(fuzz::RunBatch({&compiler}, {assignment, 0, 2}));
  EXPECT_EQ(result.totals.at("route_toy"), 2);
  EXPECT_GT(result.totals.at("bits_checked"), 0);
}

TEST(ANewRoute, HasItsFaultJudgedReducedBisectedAndExported) {
  const ToolchainCompiler good = RealCompiler("toy-1");
  const ToolchainCompiler bad = RealCompiler("toy-2");
  const ir::Case test = CaseWithMaximum("toy");
  EXPECT_EQ(Must(triage::ExamineCase({&good}, test)).name(), "pass");

  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const std::vector<triage::Finding> findings = Triaged(
      test, {{Must(FindToolchain("toy-2")), {&bad}}, {Must(FindToolchain("toy-1")), {&good}}},
      folder.path());
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].verdict.name(), "front end wrong code");
  EXPECT_EQ(findings[0].form, "max.u32");
  EXPECT_EQ(findings[0].first_bad, "toy-2");
  EXPECT_THAT(Must(ReadFile(folder.path() / findings[0].folder / "kernel.toy")), HasSubstr("ret!"));

  const Reproducer reproducer =
      triage::ReproducerOf({"", Must(oracles::MakeSubject(test)), test.build, {}});
  EXPECT_THAT(reproducer.files.at("repro.toy"), HasSubstr("max.u32"));
}

TEST(ANewRoute, IsNamedInTheErrorOfAToolchainThatLacksIt) {
  EXPECT_THAT(Supports(Must(FindToolchain()), Must(ParseBuild({"toy"}))).ToString(),
              HasSubstr("toolchain add toy-newest"));
}

}  // namespace
}  // namespace warpsmith::routes
