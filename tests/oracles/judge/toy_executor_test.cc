// An executor that only the tests have. It shows all that a new one needs.

#include "tests/testing/fakes.h"
#include "tests/testing/triaged.h"

namespace warpsmith::oracles {
namespace {

// An interpreter for one target, of the "machine code" that FakePtxas makes.
class ToyInterpreter : public runtime::Executor {
 public:
  Reach reach() const override { return kMachineCode; }
  bool Runs(const ir::Arch& arch) const override { return arch.name() == "sm_100a"; }
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    ++runs;
    return EmulateCompiled(std::string(job.cubin), job.launches);
  }

  int runs = 0;
};

class ANewExecutor : public ::testing::Test {
 protected:
  FakePtxas ptxas_ = FakePtxas::Miscompiling(Replacing(R"(max\.u32)", "min.u32"));
  ToyInterpreter toy_;
  Testbed testbed_{&ptxas_, {&toy_}};
};

TEST_F(ANewExecutor, JudgesOnlyTheTargetsThatItRunsAndIsNotAskedTwice) {
  EXPECT_EQ(Must(triage::ExamineCase(testbed_, CaseWithMaximum("ptx sm_90a"))).name(),
            "compiled only");
  EXPECT_EQ(Must(triage::ExamineCase(testbed_, CaseWithMaximum("ptx sm_100a"))).name(),
            "ptxas wrong code");
  // The build itself, and -O0. Only hardware is run again, to see whether it is flaky.
  EXPECT_EQ(toy_.runs, 2);
}

TEST_F(ANewExecutor, LeavesOtherTargetsToTheNextInTheList) {
  EmulatedGpu gpu;
  testbed_.executors.push_back(&gpu);
  EXPECT_EQ(Must(triage::ExamineCase(testbed_, CaseWithMaximum("ptx sm_90a"))).name(),
            "ptxas wrong code");
  EXPECT_EQ(toy_.runs, 0);
}

TEST_F(ANewExecutor, ServesTriageAndIsNotReportedAsAGpu) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const std::vector<triage::Finding> findings = Triaged(
      CaseWithMaximum("ptx sm_100a"), {{Must(routes::FindToolchain()), testbed_}}, folder.path());
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].form, "max.u32");
  EXPECT_THAT(
      Must(ReadFile(folder.path() / findings[0].folder / "summary.txt")),
      testing::AllOf(HasSubstr("-O1 -O2 -O3"), HasSubstr("shown by:   only the SASS interpreter")));
}

}  // namespace
}  // namespace warpsmith::oracles
