#include "triage/pattern/pattern.h"

#include "tests/testing/support.h"
#include "triage/group/cause.h"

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

TEST(Pattern, TellsKindsOfConstantApart) {
  const Pattern pattern{{Node("shr.s32", {0, kNegativeConstant})}, {}, Workaround::kHideConstant};
  EXPECT_TRUE(IsIn(pattern, "shr.s32 y, x, 0x80000000"));
  EXPECT_TRUE(IsIn(pattern, "not.b32 z, 5\nshr.s32 y, x, z"));
  EXPECT_FALSE(IsIn(pattern, "shr.s32 y, x, 3"));
  EXPECT_FALSE(IsIn(pattern, "shr.s32 y, 0x80000000, x"));
}

Cause CauseOf(const Pattern& pattern, const std::string& levels = "-O3", bool is_fixed = false) {
  return {.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas},
          .patterns = {pattern},
          .levels = {Must(ParseLevels(levels))},
          .toolchains = {{"13.0.88", true}, {"13.2.51", !is_fixed}}};
}

TEST(Cause, VariantsInTypeAreOneBugUnlessAVersionSeparatesThem) {
  const Cause one = CauseOf(Pair("cvt.rn.f16.bf16", "cvt.rzi.s32.f16"));
  const Pattern variant = Pair("cvt.rp.bf16.f16", "cvt.rzi.s16.bf16");
  EXPECT_TRUE(AreOneBug(one, CauseOf(variant)));
  EXPECT_FALSE(AreOneBug(one, CauseOf(variant, "-O3", true)));
  EXPECT_FALSE(AreOneBug(one, CauseOf(Pair("cvt.rni.u32.f32", "cvt.sat.s16.u32"))));
  EXPECT_EQ(Must(ParseCause(PrintCause(one))), one);
  EXPECT_THAT(ErrorOf(ParseCause("{}")), HasSubstr("damaged"));
}

TEST(Cause, APairThatItsCasesShareIsFoundAmongOtherOps) {
  const auto fed_by = [](const std::string& op) {
    return CauseOf({{Node(op), Node("neg.s32"), Node("popc.b32"), Node(op)},
                    {{0, 1}, {1, 2}, {2, 3}},
                    Workaround::kHideResult});
  };
  const auto is_in = [](const Cause& cause, const std::string& statements) {
    return std::ranges::any_of(cause.patterns,
                               [&](const Pattern& one) { return IsIn(one, statements); });
  };
  Cause cause = fed_by("not.b32");
  Absorb(cause, fed_by("brev.b32"));
  EXPECT_FALSE(is_in(cause, "neg.s32 y, x\npopc.b32 z, y"));
  Absorb(cause, fed_by("abs.s32"));
  EXPECT_TRUE(is_in(cause, "neg.s32 y, x\npopc.b32 z, y"));
  EXPECT_FALSE(is_in(cause, "not.b32 y, x\nneg.s32 z, y"));
  EXPECT_EQ(Must(ParseCause(PrintCause(cause))), cause);
}

TEST(Cause, AComparisonThatIsObeyedWronglyIsOneBugWhateverItGuards) {
  const auto guarding = [](const std::string& comparison, const std::string& statement) {
    Pattern pattern = Pair(comparison, statement);
    pattern.nodes[1].traits = {"guard"};
    return CauseOf(pattern);
  };
  const Cause branch = CauseOf(Pair("setp.eq.ftz.f32", "if"));
  EXPECT_TRUE(AreOneBug(branch, guarding("setp.eq.ftz.f32", "store.b8")));
  EXPECT_FALSE(AreOneBug(branch, guarding("setp.eq.s64", "store.b8")));
  EXPECT_FALSE(AreOneBug(branch, CauseOf(Pair("setp.eq.ftz.f32", "selp.b32"))));
}

TEST(Cause, TheWidthOfAFloatPartsOnlyPlainConversions) {
  EXPECT_TRUE(AreOneBug(CauseOf(Pair("cvt.sat.s16.s32", "cvt.sat.f32.f16")),
                        CauseOf(Pair("cvt.sat.s64.u64", "cvt.rn.sat.f16.f64"))));
  EXPECT_FALSE(AreOneBug(CauseOf(Pair("cvt.rn.f16.bf16", "cvt.rzi.s32.f16")),
                         CauseOf(Pair("cvt.rn.f32.f64", "cvt.rzi.s32.f32"))));
}

TEST(Cause, AFormThatBothOnlySlippedIntoDoesNotJoinThem) {
  Pattern one = Pair("neg.s32", "popc.b32");
  Pattern other = Pair("brev.b32", "popc.b32");
  for (Pattern* pattern : {&one, &other}) pattern->nodes[0].AddForm("not.b32", {});
  EXPECT_FALSE(AreOneBug(CauseOf(one), CauseOf(other)));
  one.nodes[0].AddForm("brev.b32", {});
  EXPECT_TRUE(AreOneBug(CauseOf(one), CauseOf(other)));
}

TEST(Cause, ALargeEntryTakesInOnlyWhatIsLikeMuchOfIt) {
  Cause entry = CauseOf(Pair("neg.s32", "popc.b32"));
  const Cause variant = CauseOf(Pair("neg.s64", "popc.b64"));
  EXPECT_TRUE(AreOneBug(entry, variant));
  for (const char* op : {"clz.b32", "brev.b32", "not.b32", "abs.s32"})
    Absorb(entry, CauseOf(Pair("cnot.b32", op)));
  EXPECT_FALSE(AreOneBug(entry, variant));
  EXPECT_TRUE(IsCoveredBy(CauseOf(Pair("neg.s32", "popc.b32")), entry));
  // Nor do its patterns take on each other's ops.
  for (const Pattern& pattern : entry.patterns)
    EXPECT_FALSE(IsIn(pattern, "neg.s32 y, x\nclz.b32 z, y"));
}

TEST(Cause, AGenericOpDoesNotJoinBugsThatOneReleaseFixed) {
  Pattern wide = Pair("not.b32", "popc.b32");
  wide.nodes[0].generic = true;
  wide.nodes[0].AddForm("neg.s32", {});
  EXPECT_FALSE(
      AreOneBug(CauseOf(wide, "-O3", true), CauseOf(Pair("neg.s32", "min.s32"), "-O3", true)));
}

TEST(Cause, OneOpThatReachesTwoConsumersIsOneBugOnlyIfOneReleaseFixedBoth) {
  const Pattern a = Pair("neg.s32", "popc.b32");
  const Pattern b = Pair("neg.s32", "min.s32");
  EXPECT_FALSE(AreOneBug(CauseOf(a), CauseOf(b)));
  EXPECT_TRUE(AreOneBug(CauseOf(a, "-O3", true), CauseOf(b, "-O3", true)));
  EXPECT_FALSE(
      AreOneBug(CauseOf(a, "-O3", true), CauseOf(Pair("not.b32", "min.s32"), "-O3", true)));
}

TEST(Cause, WhatFeedsTheFaultyOpsDoesNotMakeAnotherBug) {
  const auto chain = [](const char* first, const char* last) {
    return CauseOf(
        {{Node(first), Node("neg.s32"), Node(last)}, {{0, 1}, {1, 2}}, Workaround::kHideResult});
  };
  EXPECT_TRUE(AreOneBug(chain("not.b32", "min.s32"), chain("popc.b32", "min.s32")));
  EXPECT_FALSE(AreOneBug(chain("not.b32", "min.s32"), chain("popc.b32", "brev.b32")));
  EXPECT_FALSE(AreOneBug(chain("not.b32", "store.b32"), chain("popc.b32", "store.b32")));
  const auto within = [](const char* first) {
    return CauseOf({{Node(first), Node("pack.add.b32.b16")}, {{0, 1}}, Workaround::kHideSteps, 1});
  };
  EXPECT_TRUE(AreOneBug(within("load.b32"), within("not.b16")));
}

TEST(Cause, AGenericOpStandsForAnyOnlyBesideTheOtherExamplesOp) {
  const auto any_then = [](const std::string& consumer) {
    Pattern pattern = Pair("mul.rn.f16x2", consumer);
    pattern.nodes[0].generic = true;
    return pattern;
  };
  Pattern to_tf32 = any_then("cvt.rn.tf32.f32");
  EXPECT_TRUE(AreVariants(to_tf32, Pair("add.s16x2", "cvt.rn.tf32.f32")));
  Pattern to_half = Pair("add.s16x2", "unpack.hi.b16.b32");
  to_half.nodes[1].AddForm("cvt.rn.tf32.f32", {});
  EXPECT_FALSE(AreVariants(to_tf32, to_half));
  EXPECT_FALSE(AreVariants(any_then("store.b16"), Pair("shl.b16", "store.b16")));
}

TEST(Cause, APairIsSharedOnlyIfEachWasGeneralisedToTheOthers) {
  Pattern a = Pair("cvt.s32.u16", "unpack.hi.b16.b32");
  Pattern b = Pair("set.ne.f32.s64", "unpack.hi.b16.b32");
  a.nodes.push_back(Node("not.b16"));
  b.nodes.push_back(Node("cvt.rni.s64.f16"));
  for (Pattern* pattern : {&a, &b}) pattern->edges.emplace(1, 2);
  b.nodes[0].AddForm("cvt.s32.u16", {});
  EXPECT_FALSE(AreVariants(a, b));
  a.nodes[0].AddForm("set.ne.f32.s64", {});
  EXPECT_TRUE(AreVariants(a, b));
}

TEST(Cause, LevelsSeparateBugsButForRacesAndFaults) {
  const Pattern pair = Pair("neg.s32", "popc.b32");
  EXPECT_FALSE(AreOneBug(CauseOf(pair), CauseOf(pair, "-O0 -O3")));
  const Pattern race{{Node("atomic.xor.b64")}};
  EXPECT_TRUE(AreOneBug(CauseOf(race), CauseOf(race, "-O0 -O3")));
  Cause fault = CauseOf(pair, "");
  fault.verdict = {oracles::Verdict::kRuntimeFault};
  fault.is_costly = true;
  ASSERT_TRUE(AreOneBug(fault, CauseOf(pair, "-O0 -O3")));
  Absorb(fault, CauseOf(pair));
  EXPECT_EQ(fault.verdict.name(), "ptxas wrong code");
  EXPECT_TRUE(Must(ParseCause(PrintCause(fault))).is_costly);
}

}  // namespace
}  // namespace warpsmith::triage
