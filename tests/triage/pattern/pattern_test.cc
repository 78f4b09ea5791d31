#include "triage/pattern/pattern.h"

#include "tests/testing/support.h"
#include "triage/pattern/family.h"

namespace warpsmith::triage {
namespace {

PatternNode Node(const std::string& label, Constants needed = {}) { return {label, needed}; }

Pattern Pair(const std::string& producer, const std::string& consumer) {
  return {{Node(producer), Node(consumer)}, {{0, 1}}, Workaround::kHideResult};
}

bool IsIn(const Pattern& pattern, const std::string& statements) {
  const ir::Case test =
      CaseOf("var x: s32\nvar y: s32\nvar z: s32\nvar p: pred\nload x, in[0]\n" + statements);
  return !MatchesOf(pattern, FlowOf(test.program)).empty();
}

TEST(Pattern, FollowsValuesThroughCopiesSelectsBranchesAndLoops) {
  const Pattern pattern = Pair("neg.s32", "popc.b32");
  EXPECT_TRUE(IsIn(pattern, "neg.s32 y, x\nmov.s32 z, y\npopc.b32 z, z"));
  EXPECT_TRUE(IsIn(pattern, "neg.s32 y, x\nselp.s32 z, y, x, p\npopc.b32 z, z"));
  EXPECT_TRUE(IsIn(pattern, "neg.s32 y, x\nif p { not.b32 y, x }\npopc.b32 z, y"));
  EXPECT_TRUE(IsIn(pattern, "loop 2 { popc.b32 z, y\nneg.s32 y, x }"));
  EXPECT_FALSE(IsIn(pattern, "popc.b32 z, y\nneg.s32 y, x"));
  EXPECT_FALSE(IsIn(pattern, "neg.s32 y, x\nnot.b32 y, y\npopc.b32 z, y"));
  EXPECT_FALSE(IsIn(pattern, "neg.s32 y, x\nhide.b32 y, y\npopc.b32 z, y"));
}

TEST(Pattern, AMoveOfAFloatStandsForWhateverGivesOne) {
  const Pattern pattern = Pair("mov.f32", "popc.b32");
  EXPECT_TRUE(IsIn(pattern, "sqrt.rn.f32 y, x\npopc.b32 z, y"));
  EXPECT_FALSE(IsIn(pattern, "neg.s32 y, x\npopc.b32 z, y"));
}

TEST(Pattern, TellsKindsOfConstantApart) {
  const Pattern pattern{{Node("shr.s32", {0, kNegativeConstant})}, {}, Workaround::kHideConstant};
  EXPECT_TRUE(IsIn(pattern, "shr.s32 y, x, 0x80000000"));
  EXPECT_TRUE(IsIn(pattern, "not.b32 z, 5\nshr.s32 y, x, z"));
  EXPECT_FALSE(IsIn(pattern, "shr.s32 y, x, 3"));
  EXPECT_FALSE(IsIn(pattern, "shr.s32 y, 0x80000000, x"));
}

TEST(Pattern, MatchesOtherTypesOnlyIfItHasAWorkaround) {
  Pattern pattern{{Node("min.s32")}, {}, Workaround::kHideResult};
  EXPECT_TRUE(IsIn(pattern, "min.u32 y, x, z"));
  EXPECT_FALSE(IsIn(pattern, "max.s32 y, x, z"));
  pattern.workaround.reset();
  EXPECT_TRUE(IsIn(pattern, "min.s32 y, x, z"));
  EXPECT_FALSE(IsIn(pattern, "min.u32 y, x, z"));
}

TEST(Pattern, AFamilyOfPtxMatchesEveryOpThatHasIt) {
  const Pattern pattern = AnyOf(std::string(kSaturation), Workaround::kHideResult);
  EXPECT_TRUE(IsIn(pattern, "add.sat.s32 y, x, z"));
  EXPECT_TRUE(IsIn(pattern, "cvt.sat.s32.u32 y, x"));
  EXPECT_FALSE(IsIn(pattern, "add.s32 y, x, z"));
}

}  // namespace
}  // namespace warpsmith::triage
