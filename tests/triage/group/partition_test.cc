#include "triage/group/partition.h"

#include "absl/strings/str_split.h"
#include "support/text.h"
#include "tests/testing/support.h"
#include "triage/group/naming.h"

namespace warpsmith::triage {
namespace {

using ::testing::IsEmpty;
using ::testing::SizeIs;

struct Labelled {
  std::string bug;
  Cause cause;
};

// The file's first lines give its columns.
std::vector<Labelled> ReadLabelled(const std::string& name) {
  std::vector<Labelled> all;
  for (const std::string& line :
       Split(Must(ReadFile(Path(WARPSMITH_TEST_DATA) / "grouping" / name)), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> columns = absl::StrSplit(line, '|');
    const auto items = [&](size_t column) -> std::set<std::string> {
      return absl::StrSplit(columns.at(column), ',', absl::SkipEmpty());
    };
    Cause cause{.verdict = Must(oracles::VerdictClass::Parse(columns.at(1))),
                .signature = Must(ParseSignature(columns.at(5))),
                .levels = {Must(ParseLevels(columns.at(2)))},
                .message = columns.at(6),
                .fault_sites = items(7)};
    for (const std::string& toolchain : items(3)) cause.toolchains[toolchain] = true;
    for (const std::string& toolchain : items(4)) cause.toolchains[toolchain] = false;
    all.push_back({columns[0], std::move(cause)});
  }
  return all;
}

struct Score {
  size_t entries = 0;
  std::multiset<std::string> duplicates;  // Once for each entry after a bug's first.
  std::set<std::string> hidden;           // The bugs that lead no entry.
};

// An entry is of the bug that most of its cases have.
Score ScoreOf(const std::vector<Labelled>& cases) {
  std::vector<Profile> profiles;
  Score score;
  for (const auto& [bug, cause] : cases) {
    profiles.emplace_back(cause);
    score.hidden.insert(bug);
  }
  std::vector<const Profile*> pointers;
  pointers.reserve(profiles.size());
  for (const Profile& profile : profiles) pointers.push_back(&profile);
  for (const std::vector<size_t>& part : Partition(pointers)) {
    std::map<std::string, int> counts;
    for (const size_t member : part) ++counts[cases[member].bug];
    const std::string& bug =
        std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; })->first;
    ++score.entries;
    if (score.hidden.erase(bug) == 0) score.duplicates.insert(bug);
  }
  return score;
}

// A better rule lowers these counts. One that raises any needs a reason.
TEST(Partition, ScoresOnLabelledCauses) {
  const Score planted = ScoreOf(ReadLabelled("planted.txt"));
  EXPECT_EQ(planted.entries, 21);
  EXPECT_THAT(planted.duplicates, SizeIs(1));
  EXPECT_THAT(planted.hidden, IsEmpty());

  const Score real = ScoreOf(ReadLabelled("real.txt"));
  EXPECT_EQ(real.entries, 71);
  EXPECT_THAT(real.duplicates, SizeIs(6));
  EXPECT_THAT(real.hidden, IsEmpty());
}

bool AreOne(const std::string& a, const std::string& b, const std::string& levels = "-O1 -O3") {
  const auto cause = [&](const std::string& signature) {
    return Cause{.signature = Must(ParseSignature(signature)),
                 .levels = {Must(ParseLevels(levels))}};
  };
  return AreOneBug(cause(a), cause(b));
}

TEST(Partition, JoinsTheSpellingsOfOneOperation) {
  EXPECT_TRUE(AreOne("sub.s16+negates+constant+result cvt.s32.s16+source",
                     "neg.s16+result setp.lt.s16+source"));
  EXPECT_FALSE(
      AreOne("sub.s16+constant+result cvt.s32.s16+source", "neg.s16+result setp.lt.s16+source"));
  EXPECT_TRUE(AreOne("abs.f32+result slct.b16.f32+source", "abs.f32+result setp.ge.f32+source"));
  EXPECT_TRUE(AreOne("set.eq.u32.f16+guard", "set.gt.f32.f64+guard", "-O0 -O3"));
  EXPECT_FALSE(AreOne("set.eq.u32.f16+guard", "testp.normal.f32+guard", "-O0 -O3"));
}

TEST(Partition, AGuardedInstructionThatIsRightUnoptimisedByLuckIsOneBugWithTheRest) {
  const auto cause = [](const std::string& signature, const std::string& levels) {
    return Cause{.signature = Must(ParseSignature(signature)),
                 .levels = {Must(ParseLevels(levels))}};
  };
  const Cause always = cause("set.eq.f16.s16+guard", "-O0 -O3");
  EXPECT_TRUE(AreOneBug(always, cause("rem.u32+source+constant set.eq.f16.s32+guard", "-O1")));
  EXPECT_FALSE(AreOneBug(always, cause("neg.s32+result set.eq.f16.s32+source+guard", "-O1")));
}

TEST(Partition, ASetWhoseMaskDoesNotMatterIsAComparison) {
  EXPECT_TRUE(AreOne("abs.s32+result set.lt.u32.s32+source+constant",
                     "abs.s32+result setp.lt.s32+source+constant"));
}

TEST(Partition, AFoldingIsOneBugWhateverItTakesIn) {
  const std::string shift = " shl.b64+source+constant";
  EXPECT_TRUE(AreOne("selp.b64+constant+result" + shift, "mad.lo.s64+constant+result" + shift));
  EXPECT_FALSE(AreOne("selp.b64+constant+result" + shift, "cvt.s64.u32+result" + shift));
  const std::string xorsign = " max.NaN.xorsign.abs.f16x2+source";
  EXPECT_TRUE(AreOne("mul.rn.f16x2+result" + xorsign, "sub.rn.f16x2+result" + xorsign));
}

TEST(Partition, WhateverAStacksaveSpoilsIsOneBug) {
  EXPECT_TRUE(AreOne("stacksave.u64 stackrestore.u64 shf.l.wrap.b32+source",
                     "mov.b32+constant stacksave.u64 stackrestore.u64 xor.b32"));
}

TEST(Partition, LongHangsAreOneBugUnlessAToolchainSeparatesThem) {
  const auto hang = [](const std::string& op, size_t count, bool is_fixed = false) {
    return Cause{.verdict = Must(oracles::VerdictClass::Parse("ptxas hang")),
                 .signature = Signature(count, Must(ParseSignature(op))[0]),
                 .toolchains = {{"13.0.88", true}, {"13.5.79", !is_fixed}}};
  };
  EXPECT_TRUE(AreOneBug(hang("and.b32", 30), hang("popc.b32", 40)));
  EXPECT_FALSE(AreOneBug(hang("and.b32", 30), hang("popc.b32", 40, true)));
  EXPECT_FALSE(AreOneBug(hang("and.b32", 3), hang("popc.b32", 4)));
}

TEST(Partition, WhatOnlyMakesOrUsesAPredicateIsLeftAside) {
  EXPECT_TRUE(
      AreOne("testp.number.f64 vote.sync.any.pred selp.b16", "setp.eq.s32 vote.sync.any.pred"));
  EXPECT_FALSE(AreOne("setp.eq.s32 selp.b16", "setp.eq.s32 vote.sync.any.pred"));
}

TEST(Partition, APartOfAComparedValueIsNotAPartOfABuiltOne) {
  const std::string built = "cvt.s32.u16+result mov.b32+unpacks+source";
  EXPECT_TRUE(AreOne(built, "mul.wide.u16+constant+result mov.b32+unpacks+source"));
  EXPECT_FALSE(AreOne(built, "setp.ne.s64+constant+result bra+source mov.b64+unpacks+source"));
}

TEST(Partition, AMaskThatIsReadAsAFloatIsOneBugWhateverMadeIt) {
  const std::string of_set = "set.lt.s32.s32+result not.b32+source+result neg.f32+source";
  EXPECT_TRUE(AreOne(of_set, "selp.b16+constant+result cvt.rni.s16.f16+source"));
  EXPECT_FALSE(AreOne(of_set, "set.lt.s32.s32+result setp.eq.s32+source"));
}

TEST(Partition, AReleaseThatPassesBeforeOneThatFailsIsLuckIfTheBugTurnsOnRegisters) {
  const auto are_one = [](const std::string& signature, const std::string& passing) {
    Cause always{.signature = Must(ParseSignature(signature)),
                 .toolchains = {{"13.0.88", true}, {"13.2.51", true}, {"13.10.1", true}}};
    Cause mostly = always;
    mostly.toolchains[passing] = false;
    return AreOneBug(always, mostly);
  };
  const std::string expanded = "abs.f16x2+result cvt.rn.tf32.f32+source";
  EXPECT_TRUE(are_one(expanded, "13.2.51"));
  EXPECT_FALSE(are_one(expanded, "13.10.1"));
  EXPECT_FALSE(are_one("abs.s64+result setp.lt.s64+source", "13.2.51"));
}

TEST(Partition, IfOnlyEditsOfMovesHelpTheLastRareInstructionIsTheSuspect) {
  const std::string moves = "ld.global.b32+result mov.b32+source ";
  EXPECT_TRUE(AreOne(moves + "mul24.lo.s32 wgmma.fence.sync.aligned add.s32",
                     moves + "bfe.u32 wgmma.fence.sync.aligned"));
}

TEST(Partition, AClampIsOneBugInEitherOrderAndTwoMinimaAreAnother) {
  const std::string clamp = "min.f32+constant+result max.f32+source+constant";
  EXPECT_TRUE(AreOne(clamp, "max.f32+constant+result min.f32+source+constant"));
  EXPECT_FALSE(AreOne(clamp, "min.NaN.f16x2+result mov.b32+unpacks+source+result min.f16+source"));
}

TEST(Partition, WhatOnlyBringsAValueToATellingUseIsLeftAside) {
  const std::string saturates = " add.sat.s32+source+constant";
  EXPECT_TRUE(AreOne("clz.b32+result" + saturates, "add.s32+constant+result" + saturates));
  EXPECT_FALSE(AreOne("add.s32+result" + saturates, "add.s32+result add.sat.s32+source"));
  EXPECT_TRUE(AreOne("add.rn.f16+result max.ftz.NaN.f16+source",
                     "fma.rn.f16x2+result max.ftz.NaN.f16x2+source"));
  EXPECT_TRUE(AreOne("cvt.s32.u16+result add.s16x2+source", "cvt.s32.u16+result max.s16x2+source"));
  EXPECT_TRUE(AreOne("setp.ne.s32+result bra+source", "xor.pred+result bra+source"));
  EXPECT_FALSE(AreOne("setp.ne.s32+source+result bra+source", "xor.pred+result bra+source"));
}

TEST(Partition, OneCommonInstructionNamesABugOnlyIfItFailsAtTheSameLevels) {
  const Cause known{.signature = Must(ParseSignature("setp.eq.s32+source+constant+result")),
                    .levels = {Must(ParseLevels("-O1 -O2 -O3"))},
                    .name = "seeds/a.ws"};
  const auto name_at = [&](const std::string& levels) {
    auto found = std::make_shared<Cause>(known);
    found->levels = {Must(ParseLevels(levels))};
    BugGroup group;
    group.cause = found;
    group.cases = {found};
    return KnownNameOf(group, {&known, 1});
  };
  EXPECT_EQ(name_at("-O1 -O2 -O3"), "seeds/a.ws");
  EXPECT_EQ(name_at("-O2 -O3"), "");
}

TEST(Partition, WhatFollowsTwoBranchesIsLeftAside) {
  const std::string branches =
      "setp.lt.u32+source+result bra+source setp.lt.s32+source+result bra+source";
  EXPECT_TRUE(AreOne(branches, branches + " mov.u32+constant+result set.le.f32.u32+source"));
}

TEST(Partition, ABoundThatIsReadAsAnotherTypeIsOneBug) {
  const std::string as_float = "add.sat.s32+result min.f32+source+constant";
  EXPECT_TRUE(AreOne(as_float, "cvt.sat.s16.s64+result cvt.sat.f64.f16+source"));
  EXPECT_FALSE(AreOne(as_float, "sub.rn.sat.f16+result max.NaN.f16+source"));
}

}  // namespace
}  // namespace warpsmith::triage
