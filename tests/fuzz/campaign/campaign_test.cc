#include "fuzz/campaign/campaign.h"

#include <set>

#include "absl/strings/str_replace.h"
#include "fuzz/campaign/budget.h"
#include "fuzz/campaign/judged.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/screen.h"
#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/known/attribute.h"

namespace warpsmith::fuzz {
namespace {

class CampaignTest : public ::testing::Test {
 protected:
  Campaign::Options OptionsFor(const runtime::Compiler& compiler, int64_t cases, int jobs = 2) {
    return {{.seed = 1,
             .routes = {&routes::PtxRoute()},
             .features = Must(ir::ParseFeatures({"no-tma", "no-cooperation"}, {})),
             .toolchains = {Must(routes::FindToolchain())},
             .pinned = {"-O3"}},
            {{{Must(routes::FindToolchain()), {&compiler, {&gpu_}}}}},
            jobs,
            cases};
  }
  absl::Status Fuzz(const runtime::Compiler& compiler, int64_t cases, int jobs = 2,
                    double baseline_share = 0) {
    std::atomic<bool> stop = false;
    Campaign::Options options = OptionsFor(compiler, cases, jobs);
    options.plan.baseline_share = baseline_share;
    return Campaign(options, *store_, stop).Run([] {});
  }
  // Leaves written cases to wait for triage, as a batch does with those that fail.
  void Queue(const runtime::Compiler& compiler, const std::vector<ir::Case>& cases) {
    std::vector<triage::Failure> failures;
    for (const ir::Case& test : cases) {
      failures.push_back({test, Must(triage::ExamineCase({&compiler, {&gpu_}}, test)),
                          Must(routes::FindToolchain()).name()});
      ASSERT_TRUE(failures.back().verdict.is_bug());
    }
    ASSERT_EQ(store_->RecordBatch(0, 0, {}, failures), absl::OkStatus());
  }
  // A campaign gets to familiar failures only if it has time to spare.
  void TriageAll(const runtime::Compiler& compiler) {
    triage::Triage triage(OptionsFor(compiler, 0).triage, *store_);
    ASSERT_EQ(triage.Load(), absl::OkStatus());
    while (Must(triage.Step({}, [](const triage::Finding&) {}))) {
    }
  }
  triage::CampaignState State() { return Must(store_->Read()); }

  EmulatedGpu gpu_;
  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<triage::Store> store_ =
      Must(triage::Store::Open(folder_.path(), triage::Store::kRun));
};

TEST(TriageShare, IsDoubledUpToAHalfWhileBugsAreNew) {
  EXPECT_EQ(TriageShare(0.25, 9000, absl::Seconds(100)), 0.5);
  EXPECT_EQ(TriageShare(0.25, 9000, absl::Seconds(130)), 0.25);
  EXPECT_EQ(TriageShare(0.25, 5, absl::Hours(1)), 0.5) << "a slow machine has hardly begun";
  EXPECT_EQ(TriageShare(0.4, 9000, absl::ZeroDuration()), 0.5);
  EXPECT_EQ(TriageShare(0.75, 9000, absl::ZeroDuration()), 0.75);
  EXPECT_EQ(TriageShare(0, 0, absl::ZeroDuration()), 0);
}

FakePtxas::Behaviour FailingOn(const std::string& text, runtime::Compiled::Outcome outcome) {
  return [text, outcome](const std::string& ptx, const ir::Build&) {
    return runtime::Compiled{ptx.find(text) == std::string::npos ? runtime::Compiled::kOk : outcome,
                             ptx, "died"};
  };
}

FakePtxas CrashingOn(const std::string& text) {
  return FakePtxas(FailingOn(text, runtime::Compiled::kCrash));
}

class SlowPtxas : public FakePtxas {
 public:
  template <typename Behaviour>
  SlowPtxas(const Behaviour& patient, const Behaviour& hasty) : FakePtxas(patient), hasty_(hasty) {}
  // It needs more than a tenth of the time limit for a kernel with the text, and then ends so.
  SlowPtxas(const std::string& text, runtime::Compiled::Outcome outcome)
      : FakePtxas(FailingOn(text, outcome)), hasty_(FailingOn(text, runtime::Compiled::kHang)) {}
  const Compiler& Hasty() const override { return hasty_; }

 private:
  FakePtxas hasty_;
};

// A kernel that applies `ops` to its input, among others that a reducer can drop.
ir::Case CaseWith(const std::string& ops) {
  ir::Case test = CaseOf(
      "var x: u32 var y: u32 var wide: u64 load x, in[0] load y, in[4] load wide, in[8] "
      "mul.lo.u32 y, y, y " +
          ops + " store out[0], x store out[4], y",
      "03000000050000000700");
  test.build.language = &ir::kPtxLanguage;
  return test;
}

TEST_F(CampaignTest, WritesAFindingThatReplaysFromItsFolder) {
  const FakePtxas ptxas = FakePtxas::Miscompiling(Replacing("popc.b32", "clz.b32"));
  Queue(ptxas, {CaseWith("popc.b32 x, x")});
  ASSERT_EQ(Fuzz(ptxas, 0), absl::OkStatus());
  const triage::CampaignState state = State();
  ASSERT_FALSE(state.findings.empty());
  EXPECT_THAT(state.findings[0].title, HasSubstr("ptxas -O1: popc.b32 gives "));
  const Path folder = folder_.path() / state.findings[0].folder;
  EXPECT_EQ(Must(triage::ExamineCase({&ptxas, {&gpu_}},
                                     Must(routes::ParseCase(Must(ReadFile(folder / "case.ws"))))))
                .name(),
            "ptxas wrong code");
  EXPECT_NE(Must(ReadFile(folder / "expected.txt")), Must(ReadFile(folder / "actual.txt")));
  EXPECT_THAT(Must(ReadFile(folder / "kernel.ptx")), HasSubstr("popc.b32"));
  EXPECT_THAT(Must(ReadFile(folder / "summary.txt")),
              HasSubstr("warpsmith check case.ws --build 'ptx sm_90a -O3' --toolchain 13.0"));
}

TEST_F(CampaignTest, ACrashIsAFindingAndTheCampaignGoesOn) {
  ASSERT_EQ(Fuzz(CrashingOn("brx.idx"), 128), absl::OkStatus());
  triage::CampaignState state = State();
  EXPECT_EQ(state.totals["cases"], 128);
  EXPECT_GT(state.totals["failing_cases"], 0);
  EXPECT_LT(state.totals["failing_cases"], 96);
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.findings[0].title, "ptxas, any level: brx.idx crashes it");
  const Budget budget(state.totals);
  EXPECT_EQ(budget.yields().at("route=ptx").kernels, 128);
  EXPECT_EQ(budget.yields().at("branches=yes").findings, 1);
  EXPECT_EQ(budget.yields().at("branches=no").findings, 0);
}

TEST_F(CampaignTest, AKernelThatIsOnlySlowToCompileIsNoFailure) {
  ASSERT_EQ(Fuzz(SlowPtxas("brx.idx", runtime::Compiled::kOk), 64), absl::OkStatus());
  EXPECT_EQ(State().totals["cases"], 64);
  EXPECT_EQ(State().totals["failing_cases"], 0);
}

TEST_F(CampaignTest, AfterAHangSlowKernelsAreNotJudgedForAWhile) {
  const SlowPtxas ptxas("brx.idx", runtime::Compiled::kHang);
  Campaign::Options options = OptionsFor(ptxas, 192, 1);
  options.shifts_budget = true;
  options.reduce_share = 0;
  options.finishes_triage = false;
  std::atomic<bool> stop = false;
  ASSERT_EQ(Campaign(options, *store_, stop).Run([] {}), absl::OkStatus());
  const triage::CampaignState state = State();
  EXPECT_EQ(state.total("verdict_ptxas hang"), 1);
  EXPECT_GT(state.total(Cat(kUnjudgedOfTarget, "sm_90a a compiler met a limit")), 0);
}

TEST_F(CampaignTest, VariantsOfWrongCodeDoNotWaitForAHang) {
  std::atomic<int> long_waits = 0;
  // Dropping the popc, or hiding a value with an xor, hangs it.
  const auto assemble = [&](bool is_hasty) {
    return [&long_waits, is_hasty](const std::string& ptx, const ir::Build& build) {
      const bool is_optimised = build.level != ir::Level::kO0;
      if (!is_optimised || (Contains(ptx, "popc.b32") && !Contains(ptx, "xor.b32")))
        return runtime::Compiled{
            .output = is_optimised ? absl::StrReplaceAll(ptx, {{"popc.b32", "clz.b32"}}) : ptx};
      long_waits += is_hasty ? 0 : 1;
      return runtime::Compiled{runtime::Compiled::kHang};
    };
  };
  const SlowPtxas ptxas(assemble(false), assemble(true));
  Queue(ptxas, {CaseWith("popc.b32 x, x")});
  ASSERT_EQ(Fuzz(ptxas, 0), absl::OkStatus());
  ASSERT_EQ(State().findings.size(), 1);
  EXPECT_THAT(State().findings[0].title, HasSubstr("popc.b32"));
  EXPECT_EQ(long_waits, 0);
}

TEST_F(CampaignTest, ABatchThatFailsOnlyTogetherIsKept) {
  ASSERT_EQ(Fuzz(CrashingOn(".entry k2("), 4, 1), absl::OkStatus());
  const triage::CampaignState state = State();
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(
      Must(routes::ParseCase(Must(ReadFile(folder_.path() / state.findings[0].folder / "case.ws"))))
          .neighbours.size(),
      2);
}

TEST_F(CampaignTest, BaselinesCatchWhatOnlyO0GetsWrong) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build& build) {
    return runtime::Compiled{.output =
                                 build.level == ir::Level::kO0 ? StoringAConstant()(ptx) : ptx};
  });
  ASSERT_EQ(Fuzz(ptxas, 4, 1, 0), absl::OkStatus());
  EXPECT_EQ(State().totals["failing_cases"], 0);
  ASSERT_EQ(Fuzz(ptxas, 8, 1, 1), absl::OkStatus());
  ASSERT_FALSE(State().findings.empty());
  EXPECT_EQ(State().findings[0].build, "ptx sm_90a -O0");
}

TEST_F(CampaignTest, ResumingAndMoreJobsGiveTheSameCases) {
  const FakePtxas ptxas = CrashingOn("no such text");
  ASSERT_EQ(Fuzz(ptxas, 150, 1), absl::OkStatus());
  triage::Totals at_once = State().totals;
  store_ = Must(triage::Store::Open(folder_.path() / "second", triage::Store::kRun));
  for (const int cases : {70, 70, 150}) ASSERT_EQ(Fuzz(ptxas, cases, 3), absl::OkStatus());
  triage::Totals resumed = State().totals;
  EXPECT_EQ(resumed["cases"], 150);
  EXPECT_EQ(resumed["bits_written"], at_once["bits_written"]);
}

TEST_F(CampaignTest, BrokenToolsStopItAndFileNothing) {
  const routes::ToolchainCompiler missing({.toolchain = {.ptxas = "/no/such/ptxas"}});
  EXPECT_THAT(Fuzz(missing, 100000).ToString(),
              HasSubstr("can make no progress: cannot start /no/such/ptxas"));
  EXPECT_TRUE(State().findings.empty());
}

TEST_F(CampaignTest, CrashesWithOtherMessagesAreOtherBugsAndAreAttributedUnreduced) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    for (const auto& [op, log] :
         {std::pair("popc.b32", "ptxas died of SIGSEGV"), {"popc.b64", "ptxas died of SIGABRT"}}) {
      if (ptx.find(op) != std::string::npos)
        return runtime::Compiled{runtime::Compiled::kCrash, "", log};
    }
    return runtime::Compiled{.output = ptx};
  });
  Queue(ptxas, {CaseWith("popc.b32 x, x"), CaseWith("popc.b64 x, wide"),
                CaseWith("not.b32 x, x popc.b32 x, x"), CaseWith("popc.b64 y, wide not.b32 y, y")});
  TriageAll(ptxas);
  const triage::CampaignState state = State();
  ASSERT_EQ(state.findings.size(), 2);
  EXPECT_THAT((std::array{state.findings[0].form, state.findings[1].form}),
              ::testing::UnorderedElementsAre("popc.b32", "popc.b64"));
  EXPECT_GT(state.total("failures_attributed"), 0);
}

TEST_F(CampaignTest, OpsThatCrashTogetherAreOneBugInOneKernelOrInTwo) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    const bool both =
        ptx.find("popc.b") != std::string::npos && ptx.find("brev.b") != std::string::npos;
    return runtime::Compiled{both ? runtime::Compiled::kCrash : runtime::Compiled::kOk, ptx};
  });
  ir::Case in_two = CaseWith("popc.b32 x, x");
  in_two.neighbours = {CaseWith("not.b32 x, x").program, CaseWith("brev.b32 y, y").program};
  Queue(ptxas, {in_two, CaseWith("popc.b32 x, x brev.b32 y, y")});
  TriageAll(ptxas);
  EXPECT_EQ(State().waiting, 0);
  ASSERT_EQ(State().findings.size(), 1);
  EXPECT_THAT(State().findings[0].title,
              ::testing::AllOf(HasSubstr("popc.b"), HasSubstr("brev.b")));
  EXPECT_LE(State().findings[0].operations, 4);
}

TEST_F(CampaignTest, AWrongResultThatNeedsAnyOfSeveralNeighboursIsOneBugAndIsAvoided) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    const bool meets = Contains(ptx, "brev.b32") || Contains(ptx, "bfind.u32");
    return runtime::Compiled{.output = meets ? Replacing("popc.b32", "clz.b32")(ptx) : ptx};
  });
  std::vector<ir::Case> cases;
  for (const char* ops : {"brev.b32 x, x", "bfind.u32 x, x", "not.b32 y, y brev.b32 y, y"})
    cases.emplace_back(CaseWith("popc.b32 x, x")).neighbours = {CaseWith(ops).program};
  Queue(ptxas, cases);
  ASSERT_EQ(Fuzz(ptxas, 0, 1), absl::OkStatus());
  ASSERT_EQ(State().findings.size(), 1);
  EXPECT_THAT(State().findings[0].title, HasSubstr(": popc.b32, in a module of 2 kernels,"));
  EXPECT_TRUE(Exists(folder_.path() / State().findings[0].folder / "good.ptx"));

  triage::Triage triage(OptionsFor(ptxas, 0).triage, *store_);
  ASSERT_EQ(triage.Load(), absl::OkStatus());
  const ir::Case steered =
      triage::Avoiding(CaseWith("popc.b32 x, x"), triage.Avoided()).value_or(cases[0]);
  EXPECT_THAT(PrintCase(steered), Not(HasSubstr("popc")));
}

TEST_F(CampaignTest, AnUnconfirmedInstructionMakesADisputeOnlyOfAFailureThatNeedsIt) {
  class UnsureOfBrev : public EmulatedGpu {
    absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
      std::vector<runtime::RunResult> results = Must(EmulatedGpu::Run(job));
      for (runtime::RunResult& one : results)
        one.untried = Contains(job.cubin, "brev") ? "BREV" : "";
      return results;
    }
  } executor;
  const FakePtxas ptxas = FakePtxas::Miscompiling([](const std::string& ptx) {
    return absl::StrReplaceAll(ptx, {{"popc.b32", "clz.b32"}, {"brev.b64", "/*brev*/ not.b64"}});
  });
  std::vector<triage::Failure> failures;
  for (const char* ops :
       {"popc.b32 x, x brev.b32 y, y", "brev.b64 wide, wide store out[8], wide"}) {
    const ir::Case test = CaseWith(ops);
    failures.push_back({test, Must(triage::ExamineCase({&ptxas, {&executor}}, test))});
    ASSERT_EQ(failures.back().verdict.name(), "disputed");
  }
  ASSERT_EQ(store_->RecordBatch(0, 0, {}, failures), absl::OkStatus());
  Campaign::Options options = OptionsFor(ptxas, 0);
  options.triage.configs[0].testbed.executors = {&executor};
  std::atomic<bool> stop = false;
  ASSERT_EQ(Campaign(options, *store_, stop).Run([] {}), absl::OkStatus());
  std::multiset<std::string> filed;
  const triage::CampaignState state = State();
  for (const triage::Finding& one : state.findings)
    filed.insert(Cat(one.verdict.name(), ": ", one.form));
  EXPECT_THAT(filed, ::testing::UnorderedElementsAre("ptxas wrong code: popc.b32",
                                                     HasSubstr("disputed: brev.b64")));
}

TEST_F(CampaignTest, WithOvertimeAFailureThatWaitsOutlastsTheDuration) {
  Queue(CrashingOn("popc.b32"), {CaseWith("popc.b32 x, x")});
  // Triage is held up until the campaign has seen that its time is over.
  std::atomic<bool> is_over = false;
  const FakePtxas crashing = CrashingOn("popc.b32");
  const FakePtxas ptxas([&](const std::string& ptx, const ir::Build& build) {
    is_over.wait(false);
    return Must(crashing.Assemble(ptx, build));
  });
  Campaign::Options options = OptionsFor(ptxas, 0, 1);
  options.duration = absl::ZeroDuration();
  options.overtime = absl::InfiniteDuration();
  std::atomic<bool> stop = false;
  const auto tick = [&] {
    EXPECT_TRUE(is_over || !stop);
    is_over = true;
    is_over.notify_all();
  };
  ASSERT_EQ(Campaign(options, *store_, stop).Run(tick), absl::OkStatus());
  EXPECT_EQ(State().findings.size(), 1);
}

TEST_F(CampaignTest, AHangCostsItsTimeLimitOnceForTheBatchAndOnceForTheKernel) {
  std::atomic<int> batches_that_hung = 0;
  const FakePtxas ptxas([&](const std::string& ptx, const ir::Build&) {
    const bool hangs = ptx.find("popc.b32") != std::string::npos;
    batches_that_hung += hangs && ptx.find(".entry k1(") != std::string::npos ? 1 : 0;
    return runtime::Compiled{hangs ? runtime::Compiled::kHang : runtime::Compiled::kOk, ptx};
  });
  std::vector<oracles::Trial> trials(8, {CaseOf("var x: u32")});
  trials[5].test = CaseOf("var x: u32\npopc.b32 x, x");
  const std::vector<oracles::Screened> screened =
      Must(oracles::Screen({&ptxas}, trials, {&ir::kPtxLanguage}));
  EXPECT_EQ(std::ranges::find_if(screened, &oracles::Screened::suspect) - screened.begin(), 5);
  EXPECT_EQ(batches_that_hung, 1);
}

}  // namespace
}  // namespace warpsmith::fuzz
