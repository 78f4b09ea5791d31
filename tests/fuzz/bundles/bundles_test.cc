#include "fuzz/bundles/bundle_format.h"
#include "fuzz/bundles/bundled_module.h"
#include "tests/testing/command_line.h"
#include "tests/testing/fakes.h"

namespace warpsmith::fuzz {
namespace {

TEST(Bundles, APlantedPtxasFaultIsJudgedWithNoCompiler) {
  const FakePtxas compiler = FakePtxas::Miscompiling(StoringAConstant());
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  BatchOrder order{{.seed = 1,
                    .builds = {{.language = &ir::kPtxLanguage}},
                    .features = Must(ir::ParseFeatures({"no-tma", "no-cooperation"}, {}))}};
  order.end = 8;
  order.keeps_modules = true;
  BatchResult built = Must(RunBatch({&compiler}, order));
  ASSERT_EQ(built.modules.size(), 1);
  ASSERT_EQ(AddBaseline(compiler, built.modules[0]), absl::OkStatus());
  ASSERT_EQ(WriteBatch(folder.path(), {.modules = built.modules}), absl::OkStatus());

  EmulatedGpu gpu;
  BatchResult ran;
  ASSERT_EQ(
      RunModule({nullptr, {&gpu}}, Must(ReadBatch(BatchFile(folder.path(), 0))).modules[0], ran),
      absl::OkStatus());
  EXPECT_EQ(ran.totals["bundled_cases_run"], order.end);
  const BatchResult together =
      Must(RunBatch({&compiler, {&gpu}}, {order.assignment, 0, order.end}));
  ASSERT_EQ(ran.failures.size(), together.failures.size());
  ASSERT_FALSE(ran.failures.empty());
  for (size_t i = 0; i < ran.failures.size(); ++i) {
    EXPECT_EQ(ran.failures[i].test, together.failures[i].test);
    EXPECT_EQ(ran.failures[i].verdict.name(), "ptxas wrong code");
  }
}

TEST_F(CommandLine, ABundleBecomesACampaignThatResumes) {
  WriteQuickPtxas();
  const std::string cases =
      " --toolchain ./ptxas --route ptx --seed 3 --features casts,no-tma,no-cooperation,no-calls "
      "--arch "
      "sm_90a --cases 128";
  Shell("warpsmith bundle write 'my bundle'" + cases);
  EXPECT_THAT(Shell("warpsmith bundle write 'my bundle'" + cases), Not(HasSubstr("batch 0")));
  EXPECT_THAT(Shell("warpsmith bundle write 'my bundle' --toolchain ./ptxas --seed 4", 2),
              HasSubstr("has seed '3'"));
  for (int i = 0; i < 2; ++i) Shell("warpsmith bundle run 'my bundle' --on cpu --out ran");
  Shell(Cat(kQuickFuzz, " --cases 128 --out direct"));
  for (const char* total : {"cases", "digest", "failing_cases"})
    EXPECT_EQ(StateOf("ran").total(total), StateOf("direct").total(total)) << total;
  EXPECT_THAT(Shell("cat ran/verdicts/*/verdict.txt"), HasSubstr("ptxas crash"));
  Shell(Cat(kQuickFuzz, " --cases 128 --out ran"));
  EXPECT_EQ(StateOf("ran").findings.size(), StateOf("direct").findings.size());

  Shell(
      "printf damage | dd of='my bundle/batch-00000001.cbor' bs=1 seek=5000 conv=notrunc "
      "2>/dev/null");
  EXPECT_THAT(Shell("warpsmith bundle run 'my bundle' --on cpu --out again", 2),
              HasSubstr("is damaged"));
  EXPECT_THAT(Shell("warpsmith bundle run nowhere --on cpu", 2), HasSubstr("is no bundle"));
}

}  // namespace
}  // namespace warpsmith::fuzz
