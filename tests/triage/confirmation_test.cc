// An interpreter and a GPU side by side, for the "machine code" that FakePtxas makes.
#include "triage/evidence/confirmation.h"

#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/triaged.h"
#include "triage/confirm_findings.h"
#include "triage/report/page.h"
#include "triage/store/merge.h"

namespace warpsmith::triage {
namespace {

using runtime::RunResult;
using ::testing::ElementsAre;

// The planted bug turns max.u32 into this.
constexpr const char* kWrongOp = "min.u32";
constexpr const char* kUnwrittenRead = "0x40 IMNMX reads R7, which nothing has written";

// What it does with a module that has the planted bug.
class Chip : public runtime::Executor {
 public:
  enum Habit : uint8_t {
    kWrong,
    kRight,
    kFaults,
    kNeverEnds,
    kVaries,
    kRightAfresh,
    kReadsUnwritten
  };

  explicit Chip(Reach reach) : reach_(reach) {}
  Reach reach() const override { return reach_; }
  bool Runs(const ir::Arch& arch) const override {
    return reach_ != kHardware || arch.number == 90;
  }
  absl::StatusOr<std::vector<RunResult>> Run(const runtime::Job& job) override {
    std::vector<RunResult> results = oracles::EmulateCompiled(std::string(job.cubin), job.launches);
    const std::vector<RunResult> right =
        oracles::EmulateCompiled(std::string(job.ptx), job.launches);
    met_the_bug += job.cubin != job.ptx ? 1 : 0;
    for (size_t i = 0; i < results.size(); ++i) {
      RunResult& result = results[i];
      if (result.buffers == right[i].buffers) continue;
      if (habit == kRight || (habit == kVaries && met_the_bug % 2 == 0)) result = right[i];
      if (habit == kRightAfresh && job.afresh) result = right[i];
      if (habit == kFaults) result = {RunResult::kFault, "a wild address"};
      if (habit == kNeverEnds) result = {RunResult::kTimeout, "an endless loop"};
      // Where a reversal is wrong, that is another bug.
      if (habit == kReadsUnwritten && Contains(job.cubin, kWrongOp)) {
        result.cause = kUnwrittenRead;
        const RunResult other = std::exchange(result, right[i]);
        result.others = {other};
      }
    }
    return results;
  }

  Habit habit = kWrong;
  int met_the_bug = 0;

 private:
  Reach reach_;
};

class BesideAGpu : public ::testing::Test {
 protected:
  Finding Found(const Configuration& config, const std::string& build = "ptx sm_90a") {
    const std::vector<Finding> findings = Triaged(CaseWithMaximum(build), {config}, campaign());
    EXPECT_EQ(findings.size(), 1);
    return findings.at(0);
  }
  // What the finding is once a GPU has been asked.
  Finding Confirmed() {
    const std::unique_ptr<Store> store = Must(Store::Open(campaign(), Store::kRun));
    Must(ConfirmFindings(*store, {&both_, 1}, {"Toy", 90, "13.0"}));
    return Must(store->Read()).findings.at(0);
  }
  Path campaign() const { return folder_.path() / "night"; }
  std::string TextOf(const Finding& finding, const char* file) const {
    return Must(ReadFile(campaign() / finding.folder / file));
  }

  FakePtxas ptxas_ = FakePtxas::Miscompiling(Replacing(R"(max\.u32)", kWrongOp));
  Chip gpu_{Chip::kHardware};
  Chip interpreter_{Chip::kMachineCode};
  Configuration alone_{Must(routes::FindToolchain()), {&ptxas_, {&interpreter_}}};
  Configuration both_{alone_.toolchain, {&ptxas_, {&gpu_, &interpreter_}}};
  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
};

TEST_F(BesideAGpu, AFindingSaysWhatShowedItAndAGpuConfirmsIt) {
  Finding finding = Found(alone_);
  EXPECT_EQ(finding.shown_by, ShownBy::kInterpreter);
  EXPECT_THAT(TextOf(finding, "finding.json"), HasSubstr(R"("shown_by": "interpreter")"));
  const std::unique_ptr<Store> before = Must(Store::Open(campaign(), Store::kSnapshot));
  EXPECT_EQ(Must(before->evidence().Read()).at(0).cause->shown_by, ShownBy::kInterpreter);
  EXPECT_THAT(Must(ReportPage(*before)), HasSubstr("only the SASS interpreter"));
  std::filesystem::copy(campaign(), folder_.path() / "copy",
                        std::filesystem::copy_options::recursive);

  finding = Confirmed();
  EXPECT_EQ(finding.shown_by, ShownBy::kHardware);
  EXPECT_EQ(gpu_.met_the_bug, 1);
  EXPECT_THAT(TextOf(finding, "summary.txt"), HasSubstr("hardware (the Toy), which confirmed it"));

  Must(Merge({folder_.path() / "copy", campaign()}, folder_.path() / "merged"));
  const std::unique_ptr<Store> merged = Must(Store::Open(folder_.path() / "merged", Store::kRead));
  EXPECT_EQ(Must(merged->Read()).findings.at(0).confirmation, Confirmation::kConfirmed);
}

TEST_F(BesideAGpu, WhatAGpuGetsRightBecomesADisputeAndStaysOne) {
  const Finding before = Found(alone_);
  gpu_.habit = Chip::kRight;
  const Finding after = Confirmed();
  EXPECT_EQ(after.verdict.name(), "disputed");
  EXPECT_EQ(after.folder, "disputed/" + before.id);
  EXPECT_FALSE(Exists(campaign() / before.folder));
  EXPECT_EQ(Must(Must(Store::Open(campaign(), Store::kRead))->Read()).disputed(), 1);
  EXPECT_THAT(TextOf(after, "summary.txt"), HasSubstr("the fault is Warpsmith's"));
  EXPECT_FALSE(IsBetterExample(before, after));
  std::filesystem::remove(campaign() / "campaign.db");
  EXPECT_EQ(Confirmed().confirmation, Confirmation::kContradicted);
}

TEST_F(BesideAGpu, AnEditedFindingIsConfirmedAndKeepsTheEdit) {
  const Finding finding = Found(alone_);
  ASSERT_EQ(WriteFile(campaign() / finding.folder / "summary.txt", "mine"), absl::OkStatus());
  EXPECT_EQ(Confirmed().shown_by, ShownBy::kHardware);
  EXPECT_EQ(TextOf(finding, "summary.txt"), "mine");
  EXPECT_EQ(Must(ReadFinding(campaign(), finding.folder)).shown_by, ShownBy::kHardware);
}

TEST_F(BesideAGpu, AnUnwrittenRegisterIsNamedAndALuckyPassContradictsNothing) {
  interpreter_.habit = Chip::kReadsUnwritten;
  EXPECT_EQ(Found(alone_).title, "ptxas -O1: max.u32 reads a register that nothing wrote");
  gpu_.habit = Chip::kRight;
  const Finding finding = Confirmed();
  EXPECT_EQ(finding.verdict.name(), "ptxas wrong code");
  EXPECT_EQ(finding.confirmation, Confirmation::kInconclusive);
  EXPECT_THAT(TextOf(finding, "summary.txt"), HasSubstr(kUnwrittenRead));
}

TEST_F(BesideAGpu, WhatIsFlakyOnTheGpuIsTheInterpretersNamedFinding) {
  gpu_.habit = Chip::kVaries;
  interpreter_.habit = Chip::kReadsUnwritten;
  const Finding finding = Found(both_);
  EXPECT_THAT(finding.title, HasSubstr("reads a register that nothing wrote"));
  EXPECT_EQ(finding.verdict.name(), "ptxas wrong code");
  EXPECT_EQ(finding.shown_by, ShownBy::kHardware);
}

TEST_F(BesideAGpu, WhatPassesOnlyInAFreshProcessIsNotFlakyIfTheInterpreterShowsIt) {
  gpu_.habit = Chip::kRightAfresh;
  const Finding finding = Found(both_);
  EXPECT_EQ(finding.verdict.name(), "ptxas wrong code");
  EXPECT_EQ(finding.confirmation, Confirmation::kConfirmed);
}

TEST_F(BesideAGpu, WhatMovesToTheGpusTargetAndPassesThereIsADispute) {
  gpu_.habit = Chip::kRight;
  const std::unique_ptr<Store> store = Must(Store::Open(campaign(), Store::kRun));
  const ir::Case test = CaseWithMaximum("ptx sm_100a");
  ASSERT_EQ(store->RecordBatch(0, 1, {}, {{test, Must(ExamineCase(both_.testbed, test))}}),
            absl::OkStatus());
  Triage triage({.configs = {both_}}, *store);
  while (Must(triage.Step({}, [](const Finding&) {}))) {
  }
  const Finding finding = Must(store->Read()).findings.at(0);
  EXPECT_EQ(finding.verdict.name(), "disputed");
  EXPECT_EQ(finding.confirmation, Confirmation::kContradicted);
}

TEST_F(BesideAGpu, TheReducerDoesNotSlideFromAnUnwrittenRegisterToAnotherBug) {
  ptxas_ = FakePtxas::Miscompiling([](const std::string& ptx) {
    return Replacing(R"(brev\.b32)", "mov.b32")(Replacing(R"(max\.u32)", kWrongOp)(ptx));
  });
  interpreter_.habit = Chip::kReadsUnwritten;
  ir::Case test = CaseOf(
      "var x: u32 var y: u32 load x, in[0] load y, in[4] max.u32 x, x, y brev.b32 y, y "
      "store out[0], x store out[4], y",
      "0300000005000000");
  test.build.language = &ir::kPtxLanguage;
  const Failure reduced = Must(Reduce(
      alone_.testbed, {test, Must(ExamineCase(alone_.testbed, test))}, absl::InfiniteFuture()));
  EXPECT_EQ(reduced.verdict.hazard(), oracles::Hazard::kUnwrittenRead);
  EXPECT_THAT(FormOf(reduced.test.program), ElementsAre("max.u32"));
}

TEST_F(BesideAGpu, AFaultIsReducedOnTheInterpreterAndLaunchedOnceMore) {
  gpu_.habit = interpreter_.habit = Chip::kFaults;
  const ir::Case test = CaseWithMaximum("ptx sm_90a");
  const std::unique_ptr<Store> store = Must(Store::Open(campaign(), Store::kRun));
  ASSERT_EQ(store->RecordBatch(0, 1, {}, {{test, Must(ExamineCase(both_.testbed, test))}}),
            absl::OkStatus());
  gpu_.met_the_bug = 0;
  Triage triage({.configs = {both_}}, *store);
  while (Must(triage.Step({.gpu_faults = false}, [](const Finding&) {}))) {
  }
  const Finding finding = Must(store->Read()).findings.at(0);
  EXPECT_EQ(finding.verdict.name(), "runtime fault");
  EXPECT_EQ(finding.form, "max.u32");
  EXPECT_EQ(finding.shown_by, ShownBy::kHardware);
  EXPECT_EQ(gpu_.met_the_bug, 1);
  EXPECT_EQ(triage.time_on_faults(), absl::ZeroDuration());
}

TEST_F(BesideAGpu, AFaultThatOnlyTheGpuShowsWaitsForItsShare) {
  gpu_.habit = Chip::kFaults;
  interpreter_.habit = Chip::kRight;
  const ir::Case test = CaseWithMaximum("ptx sm_90a");
  const std::unique_ptr<Store> store = Must(Store::Open(campaign(), Store::kRun));
  ASSERT_EQ(store->RecordBatch(0, 1, {}, {{test, Must(ExamineCase(both_.testbed, test))}}),
            absl::OkStatus());
  Triage triage({.configs = {both_}}, *store);
  for (const bool gpu_faults : {false, true}) {
    while (Must(triage.Step({.gpu_faults = gpu_faults}, [](const Finding&) {}))) {
    }
    EXPECT_EQ(Must(store->Read()).waiting, gpu_faults ? 0 : 1);
  }
  EXPECT_TRUE(Must(store->Read()).findings.at(0).fails_on.empty());
}

TEST_F(BesideAGpu, AKernelThatNeverEndsIsKeptOffTheGpu) {
  interpreter_.habit = Chip::kNeverEnds;
  const Finding finding = Found(both_, "ptx sm_100a");
  EXPECT_THAT(finding.title, HasSubstr("never ends"));
  EXPECT_EQ(Confirmed().confirmation, Confirmation::kUntried);
  EXPECT_EQ(gpu_.met_the_bug, 0);
}

TEST_F(BesideAGpu, AFindingNamesTheTargetsThatItIsWrongOn) {
  ptxas_ = FakePtxas([](const std::string& ptx, const ir::Build& build) {
    const bool is_wrong = build.arch.number >= 120 && build.level == ir::Level::kO3;
    return runtime::Compiled{.output = is_wrong ? Replacing(R"(max\.u32)", kWrongOp)(ptx) : ptx};
  });
  const Finding finding = Found(both_, "ptx sm_120a");
  EXPECT_THAT(finding.fails_on, ElementsAre("sm_120a", "sm_121a"));
  EXPECT_THAT(TextOf(finding, "summary.txt"),
              HasSubstr("passes on sm_80 sm_86 sm_89 sm_90a sm_100a sm_103a\n"));
}

}  // namespace
}  // namespace warpsmith::triage
