#include "triage/pattern/neutralise.h"

#include "generators/program/generate.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "oracles/judge/subject.h"
#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

TEST(Neutralise, NoEditChangesAResultByEitherRoute) {
  const routes::ToolchainCompiler compiler = RealCompiler();
  for (const ir::Language* language : {&ir::kPtxLanguage, &ir::kCudaLanguage}) {
    std::vector<oracles::Trial> trials;
    for (uint64_t seed = 0; seed < (language == &ir::kPtxLanguage ? 60 : 16); ++seed) {
      const ir::Case test = generators::GenerateCase(seed, {}, {language});
      const Flow flow = FlowOf(test.program);
      std::set<Site> sites;
      for (int i = 0; i < std::ssize(flow); ++i) {
        sites.insert({{i, Workaround::kBranch},
                      {i, Workaround::kHideSteps},
                      {i, Workaround::kHideConstant, i % 2}});
        if (i % 3 == 0) sites.insert({i, Workaround::kHideResult});
      }
      const ir::Case edited = Neutralised(test, sites).value_or(test);
      ASSERT_FALSE(edited == test) << seed;
      trials.push_back(
          {Must(routes::ParseCase(PrintCase(edited))), Must(oracles::ExpectedResults(test))});
      const std::vector<oracles::Buffers> after = Must(oracles::ExpectedResults(edited));
      for (size_t set = 0; set < after.size(); ++set) {
        std::vector<Bytes> bits;
        for (const oracles::Cells& cells : after[set]) bits.push_back(oracles::BitsOf(cells));
        EXPECT_TRUE(oracles::WrongBytes(trials.back().expected[set], bits).empty()) << seed;
      }
    }
    for (const oracles::Screened& screened :
         Must(oracles::Screen({&compiler}, trials, {language, ir::Level::kO0})))
      EXPECT_FALSE(screened.suspect()) << language->name;
  }
}

TEST(Neutralise, AWorkaroundSaysWhichOfSeveralLikeStatementsItEdits) {
  const ir::Case test =
      CaseOf("var x: s32\nload x, in[0]\nnot.b32 x, x\nneg.s32 x, x\nnot.b32 x, x");
  const Flow flow = FlowOf(test.program);
  using testing::HasSubstr;
  EXPECT_THAT(Describe(flow, {1, Workaround::kHideResult}), HasSubstr("of not.b32 (1 of 2) with"));
  EXPECT_THAT(Describe(flow, {2, Workaround::kHideResult}), HasSubstr("of neg.s32 with"));
  EXPECT_THAT(Describe(flow, {3, Workaround::kHideResult}), HasSubstr("of not.b32 (2 of 2) with"));
}

}  // namespace
}  // namespace warpsmith::triage
