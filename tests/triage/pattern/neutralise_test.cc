#include "triage/pattern/neutralise.h"

#include "generators/program/generate.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "oracles/judge/subject.h"
#include "tests/testing/support.h"

namespace warpsmith {
namespace {

TEST(Neutralise, NoEditChangesAResultByEitherRoute) {
  const ToolchainCompiler compiler = RealCompiler();
  for (const Language* language : {&kPtxLanguage, &kCudaLanguage}) {
    std::vector<Trial> trials;
    for (uint64_t seed = 0; seed < (language == &kPtxLanguage ? 60 : 16); ++seed) {
      const Case test = GenerateCase(seed, {}, {language});
      const Flow flow = FlowOf(test.program);
      std::set<Site> sites;
      for (int i = 0; i < std::ssize(flow); ++i) {
        sites.insert({{i, Workaround::kBranch},
                      {i, Workaround::kHideSteps},
                      {i, Workaround::kHideConstant, i % 2}});
        if (i % 3 == 0) sites.insert({i, Workaround::kHideResult});
      }
      const Case edited = Neutralised(test, sites).value_or(test);
      ASSERT_FALSE(edited == test) << seed;
      trials.push_back({Must(ParseCase(PrintCase(edited))), Must(ExpectedResults(test))});
      const std::vector<Buffers> after = Must(ExpectedResults(edited));
      for (size_t set = 0; set < after.size(); ++set) {
        std::vector<Bytes> bits;
        for (const Cells& cells : after[set]) bits.push_back(BitsOf(cells));
        EXPECT_TRUE(WrongBytes(trials.back().expected[set], bits).empty()) << seed;
      }
    }
    for (const Screened& screened : Must(Screen({&compiler}, trials, {language, Level::kO0})))
      EXPECT_FALSE(screened.suspect()) << language->name;
  }
}

TEST(Neutralise, AWorkaroundSaysWhichOfSeveralLikeStatementsItEdits) {
  const Case test = CaseOf("var x: s32\nload x, in[0]\nnot.b32 x, x\nneg.s32 x, x\nnot.b32 x, x");
  const Flow flow = FlowOf(test.program);
  using testing::HasSubstr;
  EXPECT_THAT(Describe(flow, {1, Workaround::kHideResult}), HasSubstr("of not.b32 (1 of 2) with"));
  EXPECT_THAT(Describe(flow, {2, Workaround::kHideResult}), HasSubstr("of neg.s32 with"));
  EXPECT_THAT(Describe(flow, {3, Workaround::kHideResult}), HasSubstr("of not.b32 (2 of 2) with"));
}

}  // namespace
}  // namespace warpsmith
