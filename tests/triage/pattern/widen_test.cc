#include "triage/pattern/widen.h"

#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

Pattern Chain(const std::vector<std::string>& labels, const std::set<std::string>& traits = {}) {
  Pattern pattern{.workaround = Workaround::kHideResult};
  for (const std::string& label : labels) pattern.nodes.push_back({label, {}, traits});
  for (int i = 1; i < std::ssize(labels); ++i) pattern.edges.insert({i - 1, i});
  return pattern;
}

bool WidelyMatch(const std::vector<Pattern>& forms, const std::string& statements) {
  const ir::Case test = CaseOf("var x: s32\nvar y: s32\nvar z: s32\nload x, in[0]\n" + statements);
  return std::ranges::any_of(WidePatternsOf(forms), [&](const Pattern& pattern) {
    return !SitesOf(pattern, FlowOf(test.program)).empty();
  });
}

TEST(Widen, APairThatThreeFormsHaveMatchesWhereverItStands) {
  std::vector<Pattern> forms = {Chain({"load.b32", "neg.s32", "popc.b32"}, {"in loop"}),
                                Chain({"not.b32", "neg.s32", "popc.b32"}, {"in branch"})};
  const std::string bare = "neg.s32 y, x\npopc.b32 z, y";
  EXPECT_FALSE(WidelyMatch(forms, bare));
  forms.push_back(Chain({"load.b32", "neg.s64", "popc.b64", "store.b32"}, {"in call"}));
  EXPECT_TRUE(WidelyMatch(forms, bare));
  EXPECT_FALSE(WidelyMatch(forms, "not.b32 y, x\nneg.s32 z, y"));
}

TEST(Widen, AConsumerThatFailsAfterThreeFloatOpsMatchesAfterAny) {
  const std::vector<Pattern> forms = {Chain({"neg.f32", "popc.b32"}),
                                      Chain({"abs.f32", "popc.b32"}),
                                      Chain({"min.f32", "popc.b32"})};
  EXPECT_TRUE(WidelyMatch(forms, "sqrt.rn.f32 y, x\npopc.b32 z, y"));
  EXPECT_FALSE(WidelyMatch(forms, "not.b32 y, x\npopc.b32 z, y"));
  EXPECT_FALSE(WidelyMatch(forms, "sqrt.rn.f32 y, x\nbrev.b32 z, y"));
}

}  // namespace
}  // namespace warpsmith::triage
