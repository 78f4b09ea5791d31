#include "triage/group/grouping.h"

#include "support/random.h"
#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

Cause RandomCause(Random& random) {
  constexpr std::array kLabels = {
      "add.f32",  "add.f16",  "add.sat.f32", "add.sat.f16", "add.s32",     "add.s16",
      "popc.b32", "brev.b32", "not.b32",     "min.s32",     "max.f32",     "neg.s16",
      "abs.s32",  "shl.b32",  "setp.lt.f32", "if",          "cvt.s32.s16", "store.b32"};
  const auto label = [&] { return kLabels[random.Below(kLabels.size())]; };
  Pattern pattern;
  for (int i = 0, count = 1 + static_cast<int>(random.Below(2)); i < count; ++i) {
    PatternNode& node = pattern.nodes.emplace_back(PatternNode{label()});
    if (random.Percent(20)) node.AddForm(label(), {});
    if (random.Percent(10)) node.traits = {random.Percent(50) ? "guard" : "in loop"};
    node.generic = random.Percent(10);
    if (i > 0) pattern.edges.emplace(i - 1, i);
  }
  if (random.Percent(70)) pattern.workaround = static_cast<Workaround>(random.Below(4));
  Cause cause{.verdict = {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas},
              .patterns = {pattern}};
  if (random.Percent(50)) cause.toolchains = {{"12.9", true}, {"13.0", false}};
  if (random.Percent(20)) {
    cause.verdict = {random.Percent(50) ? oracles::Verdict::kCrash : oracles::Verdict::kReject,
                     oracles::Stage::kPtxas};
    cause.message = random.Percent(50) ? "one" : "another";
    if (random.Percent(50)) cause.fault_sites = {random.Percent(50) ? "13.0 a" : "13.0 b"};
  }
  return cause;
}

TEST(CauseIndex, GivesEveryCauseThatIsAlikeAndFewOthers) {
  Random random(1);
  std::vector<Cause> causes;
  CauseIndex index;
  for (int64_t i = 0; i < 300; ++i) index.Add(i, causes.emplace_back(RandomCause(random)));
  size_t alike = 0;
  size_t compared = 0;
  for (const Cause& cause : causes) {
    const std::set<int64_t> candidates = index.Candidates(cause);
    compared += candidates.size();
    for (int64_t i = 0; i < std::ssize(causes); ++i) {
      const Cause& other = causes[i];
      if (!IsCoveredBy(cause, other) && !AreOneBug(cause, other)) continue;
      ++alike;
      ASSERT_TRUE(candidates.contains(i)) << PrintCause(cause) << "\n" << PrintCause(other);
    }
  }
  EXPECT_GT(alike, 2 * causes.size());
  EXPECT_LT(compared, causes.size() * causes.size() / 4);
}

TEST(Grouping, RecordByRecordIsAsFromScratchAndAnyOrderGivesTheSame) {
  size_t joins = 0;
  size_t vetoes = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    Grouping running;
    std::vector<Evidence> records;
    std::vector<std::string> ids;
    for (int64_t number = 0; number < 150; ++number) {
      Evidence& record = records.emplace_back(Evidence{number});
      if (!ids.empty() && random.Percent(30)) {
        record.id = random.Pick(ids);
      } else {
        record.cause = std::make_shared<const Cause>(RandomCause(random));
        if (!ids.empty() && random.Percent(10)) record.audit_of = random.Pick(ids);
      }
      ids.push_back(running.Add(record, [&](auto&, auto&) { return random.Percent(30); }).id());
      vetoes += record.spared.size();
    }
    for (const std::string& id : ids) EXPECT_NE(running.Find(id), nullptr) << id;
    int64_t hits = 0;
    for (const auto& [number, group] : running.groups()) {
      hits += group.hits;
      joins += group.former_ids.size();
    }
    EXPECT_EQ(hits, std::ranges::count(records, "", &Evidence::audit_of));
    for (int round = 0; round < 3; ++round) {
      EXPECT_TRUE(FactsOf(GroupEvidence(records)) == FactsOf(running)) << seed;
      for (int i = 1; i < std::ssize(records); ++i) std::swap(records[i], records[random.Below(i)]);
    }
  }
  EXPECT_GT(joins, 10);
  EXPECT_GT(vetoes, 10);
}

TEST(Grouping, AnIdCountsOnlyIfNoGroupIsAlikeOrTheRecordIsBound) {
  const auto cause = [](const char* op) {
    return std::make_shared<const Cause>(CauseNeeding({op}));
  };
  const Grouping grouping = GroupEvidence({{1, "aa", cause("not.b32")},
                                           {2, "bb", cause("not.b32")},
                                           {3, "aa", cause("popc.b32")},
                                           {4, "cc", cause("not.b32"), 1, true}});
  ASSERT_EQ(grouping.groups().size(), 2);
  EXPECT_EQ(grouping.Find("bb"), grouping.Find("aa"));
  EXPECT_EQ(grouping.Find("aa")->hits, 3);
  EXPECT_EQ(grouping.Find("cc")->hits, 1);
}

TEST(StoredLevels, ReadBackAsTheyWereWritten) {
  for (const char* text : {"", "-O1 -O2 -O3", "-G", "-G -O3", "-Ofc=min"})
    EXPECT_EQ(ToString(Must(ParseLevels(text))), text);
  EXPECT_FALSE(ParseLevels("-O9").ok());
}

}  // namespace
}  // namespace warpsmith::triage
