// Two planted faults that each need a pair of instructions, as most real ones do.

#include "triage/triage.h"

#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/folders.h"
#include "triage/known/attribute.h"

namespace warpsmith::triage {
namespace {

// A negation is lost on its way into a count of bits, in either width, and a `not` on its
// way into a reversal.
std::string TwoFaults(const std::string& ptx) {
  const PtxEdit sign =
      Replacing(R"(neg\.(s\d+) (%\w+),([^;]*;\s*popc\.b\d+ \S+ \2;))", "mov.$1 $2,$3");
  const PtxEdit inversion =
      Replacing(R"(not\.b32 (%\w+),([^;]*;\s*brev\.b32 \S+ \1;))", "mov.b32 $1,$2");
  return inversion(sign(ptx));
}

constexpr const char* kNegation = "neg.s32 a, x\npopc.b32 b, a\nstore out[0], b\n";
constexpr const char* kWide = "load w, in[0]\nneg.s64 v, w\npopc.b64 b, v\nstore out[0], b\n";
constexpr const char* kInversion = "not.b32 c, x\nbrev.b32 d, c\nstore out[4], d\n";

ir::Case CaseWith(const std::string& statements) {
  ir::Case test =
      CaseOf(Cat("var x: s32\nvar a: s32\nvar b: u32\nvar c: u32\nvar d: u32\nvar e: u32\n"
                 "var v: s64\nvar w: s64\nload x, in[0]\nmul.lo.u32 e, x, x\nstore out[8], e\n",
                 statements),
             "f3ffffff");
  test.build.language = &ir::kPtxLanguage;
  return test;
}

class TriageTest : public ::testing::Test {
 protected:
  Triage::Options Options() { return {.configs = {config_}, .audit_share = 0}; }

  CampaignState Feed(const std::vector<std::string>& bodies, const Triage::Options& options) {
    Triage triage(options, *store_);
    EXPECT_EQ(triage.Load(), absl::OkStatus());
    for (const std::string& body : bodies) {
      ir::Case test = CaseWith(body);
      test.build.arch = target_;
      EXPECT_EQ(store_->RecordBatch(0, 1, {}, {{test, Must(ExamineCase(config_.testbed, test))}}),
                absl::OkStatus());
      while (Must(triage.Step({}, [](const Finding&) {}))) {
      }
    }
    avoided_ = triage.Avoided();
    return Must(store_->Read());
  }

  FakePtxas ptxas_ = FakePtxas::Miscompiling(TwoFaults);
  EmulatedGpu gpu_;
  Configuration config_{Must(routes::FindToolchain()), {&ptxas_, {&gpu_}}};
  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
  Causes avoided_;
  ir::Arch target_;
};

TEST_F(TriageTest, AVariantIsAttributedUnreducedAndANewBugDoesNotHideBehindAnOldOne) {
  CampaignState state = Feed({kNegation, kWide}, Options());
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.findings[0].title, "ptxas -O1: neg.s32 then popc.b32 gives a wrong result");
  EXPECT_EQ(state.findings[0].hits, 2);
  EXPECT_EQ(state.total("failures_attributed"), 1);
  const Explanation explanation = Must(ReadDetails(folder_.path(), state.findings[0])).explanation;
  EXPECT_EQ(explanation.levels, "-O1 -O2 -O3");
  EXPECT_THAT(explanation.workarounds.at(0), HasSubstr("xor the result of neg.s32"));
  EXPECT_EQ(explanation.values.at(0).expected, "32 (0x00000020)");
  EXPECT_EQ(explanation.good.value_or(routes::GoodBuild{}).build.level, ir::Level::kO0);

  state = Feed({Cat(kNegation, kInversion)}, Options());
  ASSERT_EQ(state.findings.size(), 2);
  EXPECT_THAT(state.findings[1].title, HasSubstr("not.b32 then brev.b32"));
}

TEST_F(TriageTest, APatternThatIsThereButHarmlessGetsNoHit) {
  const CampaignState state =
      Feed({kNegation,
            Cat("neg.s32 a, x\nstore out[12], a\npopc.b32 b, a\nstore out[0], b\n", kInversion)},
           Options());
  ASSERT_EQ(state.findings.size(), 2);
  EXPECT_EQ(state.findings[0].hits + state.findings[1].hits, 2);
  EXPECT_EQ(state.total("failures_attributed"), 0);
}

TEST_F(TriageTest, AnOpThatIsWrongByItselfIsNotBlamedForTheBugThatItFeeds) {
  // The second needs a value that is not zero, so it would hide if the op before it were dropped.
  ptxas_ = FakePtxas::Miscompiling([](const std::string& ptx) {
    return Replacing(R"(min\.s32)", "max.s32")(Replacing(R"(brev\.b32)", "mov.b32")(ptx));
  });
  const std::string wrong_minimum = "min.s32 a, x, 5\nstore out[0], a\n";
  EXPECT_EQ(Feed({wrong_minimum, "not.b32 c, x\n" + wrong_minimum}, Options())
                .total("failures_attributed"),
            1);
  const CampaignState state =
      Feed({"min.s32 a, x, x\nbrev.b32 d, a\nstore out[4], d\n"}, Options());
  EXPECT_EQ(state.total("failures_attributed"), 1);
  EXPECT_EQ(state.findings.size(), 2);
}

TEST_F(TriageTest, AWrongPredicateIsAttributedAsAWrongValueIs) {
  ptxas_ = FakePtxas::Miscompiling(Replacing(R"(testp\.number)", "testp.notanumber"));
  const std::string wrong_test =
      "var f: f32\nvar p: pred\nload f, in[0]\ntestp.number.f32 p, f\nselp.u32 b, 1, 0, p\n"
      "store out[0], b\n";
  const CampaignState state = Feed({wrong_test, wrong_test + kInversion}, Options());
  EXPECT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.total("failures_attributed"), 1);
}

TEST_F(TriageTest, AFailureAtOtherLevelsIsReduced) {
  Feed({kNegation}, Options());
  ptxas_ = FakePtxas([](const std::string& ptx, const ir::Build& build) {
    return runtime::Compiled{.output = build.level == ir::Level::kO3 ? TwoFaults(ptx) : ptx};
  });
  EXPECT_EQ(Feed({kNegation}, Options()).total("failures_attributed"), 0);
}

TEST_F(TriageTest, TwoBugsWithOneWorkaroundAreToldApartByTheReleaseThatFixesOne) {
  const FakePtxas newer = FakePtxas::Miscompiling(
      Replacing(R"(neg\.s32 (%\w+),([^;]*;\s*popc\.b32 \S+ \1;))", "mov.s32 $1,$2"));
  Triage::Options options = Options();
  options.configs.push_back({config_.toolchain, {&newer, {&gpu_}}});
  options.configs[1].toolchain.version = "99.0.0";
  const CampaignState state = Feed({kNegation, kWide, kNegation, kWide, kWide}, options);
  ASSERT_EQ(state.findings.size(), 2);
  EXPECT_EQ(state.total("failures_attributed"), 3);
  for (const Finding& finding : state.findings)
    EXPECT_EQ(finding.hits, finding.first_fixed.empty() ? 2 : 3) << finding.title;
}

TEST_F(TriageTest, AnAuditReducesWhatWasAttributed) {
  Triage::Options options = Options();
  options.audit_share = 1;
  const CampaignState state = Feed({kNegation, kWide}, options);
  EXPECT_EQ(state.total("audits"), 1);
  EXPECT_EQ(state.total("audits_wrong"), 0);
  EXPECT_EQ(state.findings.at(0).hits, 2);
}

TEST_F(TriageTest, AKnownBugIsAvoidedAndIsNotNewAndKeepsItsId) {
  const std::string id = Feed({kNegation}, Options()).findings.at(0).id;
  EXPECT_TRUE(avoided_.empty());
  Triage::Options options = Options();
  options.known = {std::get<Cause>(FactsOf(*store_).at(0))};
  options.known[0].origin = "first";
  store_ = Must(Store::Open(folder_.path() / "second", Store::kRun));
  const CampaignState state = Feed({kWide}, options);
  EXPECT_TRUE(state.findings.empty());
  EXPECT_EQ(state.known.at(0).id, id);

  const ir::Case steered = Avoiding(CaseWith(kWide), avoided_).value_or(CaseWith(kWide));
  EXPECT_EQ(Must(ExamineCase(config_.testbed, steered)).name(), "pass");
  EXPECT_THAT(FormOf(steered.program), ::testing::IsSupersetOf({"neg.s64", "popc.b64"}));
  EXPECT_FALSE(Avoiding(CaseWith("neg.s32 a, x\nstore out[0], a"), avoided_));

  store_ = Must(Store::Open(folder_.path() / "third", Store::kRun));
  EXPECT_EQ(Feed({kNegation}, Options()).findings.at(0).id, id);
}

TEST_F(TriageTest, AnExampleKeepsAnotherTargetOnlyIfItNeedsIt) {
  target_ = {89, ""};
  EXPECT_EQ(Feed({kNegation}, Options()).findings.at(0).build, "ptx sm_90a -O3");
  ptxas_ = FakePtxas([](const std::string& ptx, const ir::Build& build) {
    return runtime::Compiled{
        .output = build.arch.number == 89 && build.level == ir::Level::kO3 ? TwoFaults(ptx) : ptx};
  });
  store_ = Must(Store::Open(folder_.path() / "second", Store::kRun));
  EXPECT_EQ(Feed({kNegation}, Options()).findings.at(0).build, "ptx sm_89 -O3");
}

TEST_F(TriageTest, AFaultInTheFrontEndsPtxIsNotRepeatedOnTheGpu) {
  struct Misaligning : FaultyFrontEnd {
    using FaultyFrontEnd::FaultyFrontEnd;
    absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                               const ir::Build&) const override {
      return runtime::Compiled{.output = ptx};
    }
  } compiler(Replacing(R"((brev[^@]*st\.global\.\w+\s+\[%\w+)[^\]]*)", "$1+2"));
  struct CountingGpu : EmulatedGpu {
    absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
      ++runs;
      return EmulatedGpu::Run(job);
    }
    int runs = 0;
  } gpu;
  config_.testbed = {&compiler, {&gpu}};
  ir::Case test = CaseWith(kInversion);
  test.build.language = &ir::kCudaLanguage;
  ASSERT_EQ(store_->RecordBatch(0, 1, {}, {{test, Must(ExamineCase(config_.testbed, test))}}),
            absl::OkStatus());
  gpu.runs = 0;
  Triage triage(Options(), *store_);
  while (Must(triage.Step({}, [](const Finding&) {}))) {
  }
  const CampaignState state = Must(store_->Read());
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_THAT(state.findings[0].title, ::testing::MatchesRegex("front end -O3: .*brev.* faults"));
  EXPECT_EQ(gpu.runs, 0);
}

TEST_F(TriageTest, WhatPassesWhenItIsStudiedIsKeptApartAsFlaky) {
  // The study builds it afresh for each toolchain, and here that build is right.
  const FakePtxas right = FakePtxas::Miscompiling(Replacing("absent", ""));
  Triage::Options options = Options();
  options.configs.push_back({config_.toolchain, {&right, {&gpu_}}});
  const CampaignState state = Feed({kNegation}, options);
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.findings[0].verdict.name(), "flaky");
  EXPECT_FALSE(state.findings[0].is_finding());
}

TEST_F(TriageTest, WhatPassesInAFreshProcessIsKeptApartAsFlaky) {
  class ForgetfulGpu : public EmulatedGpu {
    absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
      const std::string mended = Replacing(R"(mov\.s32)", "neg.s32")(std::string(job.cubin));
      return EmulatedGpu::Run(
          {job.ptx, job.afresh ? std::string_view(mended) : job.cubin, job.launches});
    }
  } gpu;
  config_.testbed.executors = {&gpu};
  const CampaignState state = Feed({kNegation}, Options());
  ASSERT_EQ(state.findings.size(), 1);
  EXPECT_EQ(state.findings[0].verdict.name(), "flaky");
}

}  // namespace
}  // namespace warpsmith::triage
