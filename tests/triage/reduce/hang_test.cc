#include "absl/strings/match.h"
#include "ir/ws/ws_format.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {
namespace {

// An optimising ptxas that passes its time limit on PTX with all of `words`, and counts how often.
class HangingPtxas : public FakePtxas {
 public:
  explicit HangingPtxas(const std::vector<std::string>& words,
                        const runtime::Compiler* hasty = nullptr)
      : FakePtxas([this, words](const std::string& ptx, const ir::Build& build) {
          const auto has = [&](const std::string& word) { return absl::StrContains(ptx, word); };
          if (build.level == ir::Level::kO0 || !std::ranges::all_of(words, has))
            return runtime::Compiled{.output = ptx};
          ++hangs_;
          return runtime::Compiled{.outcome = runtime::Compiled::kHang,
                                   .log = "ptxas ran past its time limit"};
        }),
        hasty_(hasty) {}

  const runtime::Compiler& Hasty() const override { return hasty_ != nullptr ? *hasty_ : *this; }
  int hangs() const { return hangs_; }

 private:
  const runtime::Compiler* hasty_;
  int hangs_ = 0;
};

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
  const HangingPtxas patient({"brev"});
  const HangingPtxas hasty({"brev"});
  const HangingPtxas both({"brev"}, &hasty);
  EXPECT_EQ(ReducedWith(both), ReducedWith(patient));
  EXPECT_GT(hasty.hangs(), 0);
  EXPECT_EQ(both.hangs(), patient.hangs() - hasty.hangs());
}

TEST(ReducingAHang, NeverEndsAtAKernelThatIsOnlySlow) {
  const HangingPtxas hasty({"brev"});
  const std::string body = ReducedWith(HangingPtxas({"brev", "popc"}, &hasty));
  EXPECT_THAT(body, HasSubstr("popc"));
  EXPECT_THAT(body, ::testing::Not(HasSubstr("mul")));
}

}  // namespace
}  // namespace warpsmith::triage
