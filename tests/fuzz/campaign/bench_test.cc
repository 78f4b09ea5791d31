#include "fuzz/campaign/bench.h"

#include "absl/time/clock.h"
#include "support/json.h"
#include "tests/testing/command_line.h"
#include "tests/testing/fakes.h"

namespace warpsmith::fuzz {
namespace {

class Bench : public CommandLine {
 protected:
  // A ptxas that does no work, and runs `trouble` for a module of several kernels.
  void WriteTroubledPtxas(const std::string& trouble) {
    WriteIdlePtxas(Cat("if grep -q 'entry k1(' kernel.ptx; then ", trouble, "; fi"));
  }
  static constexpr const char* kBench =
      "warpsmith bench --on cpu --route ptx --toolchain ./ptxas --jobs 1 --cases 2 --build -O3 "
      "--features no-calls ";
};

TEST_F(Bench, ItStatesItsTimeAndStudiesNoKnownBugsUnasked) {
  WriteTroubledPtxas("true");
  EXPECT_THAT(Shell(kBench),
              ::testing::AllOf(HasSubstr("bench ends within 45s"), HasSubstr("kernels a second"),
                               Not(HasSubstr("bugs are known"))));
}

TEST_F(Bench, ABatchThatDoesNotCompileIsLeftOut) {
  WriteTroubledPtxas("mkdir \"$here/crashed\" 2>/dev/null && kill -SEGV $$");
  const Json route =
      Json::parse(Shell(Cat(kBench, "--duration 10m --json 2>/dev/null")))["routes"][0];
  EXPECT_EQ(route["cases"], 2);
  EXPECT_EQ(route["dropped_batches"], 1);
}

TEST_F(Bench, ItEndsThoughEveryCompileHangs) {
  WriteTroubledPtxas("sleep 1000");
  EXPECT_THAT(Shell(Cat(kBench, "--compile-timeout 1000 --duration 2"), 2),
              HasSubstr("longer --duration"));
}

TEST_F(Bench, ItEndsThoughAToolCannotBeStopped) {
  Write("ptxas", "#!/bin/sh\nsleep 1000\n");
  EXPECT_THAT(Shell(Cat("chmod +x ptxas; ", kBench, "--duration 0.3"), 2),
              HasSubstr("the time ran out"));
}

class FaultingGpu : public EmulatedGpu {
 public:
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    ++runs;
    return std::vector<runtime::RunResult>(job.launches.size(), {runtime::RunResult::kFault});
  }

  int runs = 0;
};

TEST_F(Bench, KernelsThatFaultAreCountedAndNotRunAgain) {
  FaultingGpu gpu;
  const FakePtxas ptxas(
      [](const std::string& ptx, const ir::Build&) { return runtime::Compiled{.output = ptx}; });
  Campaign::Options campaign{
      {.seed = 1, .routes = {&routes::PtxRoute()}, .toolchains = {toolchain_}},
      {{{toolchain_, {&ptxas, {&gpu}}}}},
      1,
      3};
  campaign.plan.baseline_share = 0;
  TimeLimit limit(absl::InfiniteFuture(), [] {}, [] { return 0; });
  Measurement measured;
  ASSERT_EQ(Measure(campaign, absl::Now() + absl::Hours(1), limit,
                    [&](const Measurement& sum) { measured = sum; }),
            absl::OkStatus());
  EXPECT_EQ(measured.total("failing_cases"), 3);
  EXPECT_EQ(gpu.runs, 1);
}

}  // namespace
}  // namespace warpsmith::fuzz
