#include "triage/group/grouping.h"

#include "support/random.h"
#include "support/text.h"
#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

Cause RandomCause(Random& random) {
  const std::vector<std::string> opcodes = {"add.f32", "add.sat.s32", "popc.b32",    "not.b32",
                                            "min.s32", "neg.s16",     "setp.lt.f32", "mov.b32"};
  Cause cause{.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas}};
  const bool has_edit = random.Percent(80);
  cause.signature = {{random.Pick(opcodes), has_edit}, {random.Pick(opcodes), false, has_edit}};
  for (const char* toolchain : {"12.9", "13.5"}) {
    if (random.Percent(70)) cause.toolchains[toolchain] = random.Percent(70);
  }
  if (random.Percent(15)) {
    cause.verdict.kind = oracles::Verdict::kCrash;
    for (const char* toolchain : {"13.0 ", "13.5 "})
      cause.fault_sites.insert(Cat(toolchain, random.Below(30)));
  }
  return cause;
}

// The ids of each group, and its hits.
std::map<std::set<std::string>, int64_t> MembersOf(const Grouping& grouping) {
  std::map<std::set<std::string>, int64_t> all;
  for (const auto& [id, group] : grouping.groups()) {
    std::set<std::string> ids = group.former_ids;
    ids.insert(id);
    all[ids] = group.hits;
  }
  return all;
}

TEST(Grouping, RecordByRecordIsAsFromScratchAndAnyOrderGivesTheSame) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    Grouping running;
    std::vector<Evidence> records;
    for (int64_t number = 0; number < 150; ++number) {
      Evidence record{number, Cat("id", number)};
      if (number > 0 && random.Percent(30)) {
        record.id = random.Pick(records).id;
      } else {
        record.cause = std::make_shared<const Cause>(RandomCause(random));
      }
      running.Add(records.emplace_back(record));
    }
    EXPECT_GT(running.groups().size(), 20);
    EXPECT_LT(running.groups().size(), 90);
    EXPECT_TRUE(FactsOf(Grouping(records)) == FactsOf(running)) << seed;
    for (int round = 0; round < 3; ++round) {
      for (int i = 1; i < std::ssize(records); ++i) std::swap(records[i], records[random.Below(i)]);
      Grouping shuffled;
      for (const Evidence& record : records) shuffled.Add(record);
      EXPECT_EQ(MembersOf(shuffled), MembersOf(running)) << seed;
    }
  }
}

TEST(Grouping, AGroupGoesByTheIdThatHasAFindingAndAnIdIsNeverSplit) {
  const auto cause = [](const char* op) {
    return std::make_shared<const Cause>(CauseNeeding({op}));
  };
  const std::vector<Evidence> records = {
      {1, "aa", cause("not.b32")}, {2, "bb", cause("not.b32")}, {3, "aa", cause("popc.b32")}};
  Grouping grouping(records, {"bb"});
  ASSERT_EQ(grouping.groups().size(), 1);
  EXPECT_EQ(std::pair(grouping.Find("aa")->id(), grouping.Find("aa")->hits),
            std::pair(std::string("bb"), int64_t{3}));
  grouping.KeepApart("aa");
  EXPECT_EQ(grouping.Find("aa")->hits, 2);
  EXPECT_EQ(grouping.Find("bb")->hits, 1);
}

TEST(Grouping, ARareInstructionThatFailsBesideThreeOthersIsAvoidedBesideAny) {
  Grouping grouping;
  for (const std::string consumer : {"min.f32", "abs.f32", "cvt.f64.f32"}) {
    EXPECT_TRUE(grouping.groups().empty() || grouping.Find("min.f32")->cause->patterns.empty());
    grouping.Add(
        {.id = consumer,
         .cause = std::make_shared<const Cause>(Cause{
             .signature = Must(ParseSignature("mul24.lo.s32+result " + consumer + "+source"))})});
  }
  EXPECT_THAT(grouping.Find("min.f32")->cause->patterns,
              ::testing::ElementsAre(AnyOf("mul24.int", Workaround::kHideResult)));
}

TEST(StoredCause, ReadsBackAsItWasWritten) {
  for (const char* text : {"", "-O1 -O2 -O3", "-G", "-G -O3", "-Ofc=min"})
    EXPECT_EQ(ToString(Must(ParseLevels(text))), text);
  EXPECT_FALSE(ParseLevels("-O9").ok());
  Cause cause = CauseNeeding({"not.b32"});
  cause.signature = Must(ParseSignature("shr.s16+source+constant+guard+result st.shared::cta.b8"));
  EXPECT_EQ(Must(ParseCause(PrintCause(cause))), cause);
  EXPECT_THAT(ErrorOf(ParseCause("{}")), HasSubstr("damaged"));
  EXPECT_THAT(ErrorOf(ParseSignature("not.b32+all")), HasSubstr("'all' is none of"));
}

}  // namespace
}  // namespace warpsmith::triage
