#include "triage/reduce/test_case.h"

#include "absl/strings/match.h"
#include "ir/ws/ws_format.h"
#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {
namespace {

// A kind that the reducer has never heard of: a word, which loses one letter at a time. One that
// starts with ? is not well defined, and one that starts with ! finds the machine broken.
class Word : public TestCase {
 public:
  explicit Word(std::string letters) : letters_(std::move(letters)) {}

  const ir::Build& build() const override { return build_; }
  std::vector<int64_t> cost() const override { return {std::ssize(letters_)}; }
  std::string Text() const override { return letters_; }
  Json Facts() const override { return {}; }
  absl::StatusOr<oracles::Subject> ToSubject(const oracles::Testbed& /*testbed*/) const override {
    if (letters_.starts_with('?')) return absl::FailedPreconditionError("undefined");
    if (letters_.starts_with('!')) return absl::AbortedError("the GPU is gone");
    return oracles::Subject{.ptx = letters_};
  }
  std::vector<ReductionPass> Passes() const override {
    return {{[this] {
      Proposals proposals;
      for (size_t i = 0; i < letters_.size(); ++i)
        proposals.emplace_back([this, i] { return std::make_shared<Word>(Text().erase(i, 1)); });
      return proposals;
    }}};
  }

 private:
  ir::Build build_{&ir::kPtxLanguage};
  std::string letters_;
};

// It fails in that way on a source that has all of `parts`, which spaces divide.
class WordPtxas : public FakePtxas {
 public:
  WordPtxas(runtime::Compiled::Outcome outcome, const std::string& parts,
            const runtime::Compiler* hasty = nullptr)
      : FakePtxas([this, outcome, parts](const std::string& source, const ir::Build&) {
          const auto has = [&](const std::string& part) { return absl::StrContains(source, part); };
          const bool fails = std::ranges::all_of(Split(parts, ' '), has);
          ++compiles_;
          failures_ += fails ? 1 : 0;
          return runtime::Compiled{fails ? outcome : runtime::Compiled::kOk, source};
        }),
        hasty_(hasty) {}

  const runtime::Compiler& Hasty() const override { return hasty_ != nullptr ? *hasty_ : *this; }
  int compiles() const { return compiles_; }
  int failures() const { return failures_; }

 private:
  const runtime::Compiler* hasty_;
  std::atomic<int> compiles_ = 0;
  std::atomic<int> failures_ = 0;
};

absl::StatusOr<std::string> ReducedWord(const runtime::Compiler& ptxas, const std::string& word,
                                        const ReducerOptions& options = {}) {
  const TestCasePtr test = std::make_shared<Word>(word);
  const oracles::Verdict verdict = Must(oracles::Examine({&ptxas}, {.ptx = word}, test->build()));
  const absl::StatusOr<FailingCase> reduced = Reduce({&ptxas}, {test, verdict}, options);
  if (!reduced.ok()) return reduced.status();
  EXPECT_EQ(reduced->verdict.name(), verdict.name());
  return reduced->test->Text();
}

TEST(AnyTestCase, IsReducedAlikeWithAnyNumberOfJobs) {
  for (const int jobs : {1, 3, 16})
    EXPECT_EQ(Must(ReducedWord(WordPtxas(runtime::Compiled::kCrash, "b u g"), "a big ugly bag",
                               {.jobs = jobs})),
              "ubg");
}

TEST(AnyTestCase, IsNeverCompiledTwice) {
  const WordPtxas ptxas(runtime::Compiled::kCrash, "a b");
  EXPECT_EQ(Must(ReducedWord(ptxas, "abc")), "ab");
  EXPECT_EQ(ptxas.compiles(), 6);  // abc, bc, ac, ab, b and a.
}

TEST(AnyTestCase, StaysWellDefinedAndStopsAtABrokenMachine) {
  const WordPtxas ptxas(runtime::Compiled::kCrash, "? !");
  EXPECT_EQ(Must(ReducedWord(ptxas, "ab?!")), "b?!");
  EXPECT_TRUE(absl::IsAborted(ReducedWord(ptxas, "ab!?").status()));
}

TEST(AnyTestCase, IsGivenAsItStandsAtAStopOrTheDeadline) {
  const WordPtxas ptxas(runtime::Compiled::kCrash, "z");
  std::atomic<bool> stop = false;
  const auto on_smaller = [&](const TestCase& smaller) { stop = smaller.Text() == "cz"; };
  EXPECT_EQ(Must(ReducedWord(ptxas, "abcz", {.watch = {&stop, on_smaller}})), "cz");
  EXPECT_EQ(Must(ReducedWord(ptxas, "abcz", {.deadline = absl::InfinitePast()})), "abcz");
}

TEST(AnyTestCase, WaitsForAHangOnlyToConfirmItAndNeverEndsMerelySlow) {
  const WordPtxas hasty(runtime::Compiled::kHang, "h");
  const WordPtxas agreeing(runtime::Compiled::kHang, "h", &hasty);
  EXPECT_EQ(Must(ReducedWord(agreeing, "a long hang")), "h");
  EXPECT_EQ(agreeing.compiles(), 2);  // The original and the result.
  EXPECT_EQ(Must(ReducedWord(WordPtxas(runtime::Compiled::kHang, "h l", &hasty), "a long hang")),
            "lh");
}

// A .ws case has a quick look of its own, which must be hasty too.
std::string ReducedWith(const runtime::Compiler& compiler) {
  const oracles::Testbed testbed{&compiler};
  const ir::Case test = CaseOf(
      "var a: u32 var b: u32 load a, in[0] add.u32 a, a, 7 brev.b32 b, a xor.b32 b, b, 5 "
      "popc.b32 a, b mul.lo.u32 a, a, 9 store out[0], a store out[4], b",
      "03");
  const oracles::Verdict verdict = Must(ExamineCase(testbed, test));
  EXPECT_EQ(verdict.name(), "ptxas hang");
  const Failure reduced = Must(Reduce(testbed, {test, verdict}, absl::InfiniteFuture()));
  EXPECT_EQ(Must(ExamineCase(testbed, reduced.test)).name(), "ptxas hang");
  return PrintBody(reduced.test.program);
}

TEST(ReducingAHang, WaitsTheFullTimeOnlyToConfirm) {
  const WordPtxas patient(runtime::Compiled::kHang, "brev");
  const WordPtxas hasty(runtime::Compiled::kHang, "brev");
  const WordPtxas both(runtime::Compiled::kHang, "brev", &hasty);
  EXPECT_EQ(ReducedWith(both), ReducedWith(patient));
  EXPECT_GT(hasty.failures(), 0);
  EXPECT_EQ(both.failures(), patient.failures() - hasty.failures());
}

TEST(ReducingAHang, NeverEndsAtAKernelThatIsOnlySlow) {
  const WordPtxas hasty(runtime::Compiled::kHang, "brev");
  const std::string body = ReducedWith(WordPtxas(runtime::Compiled::kHang, "brev popc", &hasty));
  EXPECT_THAT(body, HasSubstr("popc"));
  EXPECT_THAT(body, ::testing::Not(HasSubstr("mul")));
}

}  // namespace
}  // namespace warpsmith::triage
