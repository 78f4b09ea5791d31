#include "triage/group/ledger.h"

#include "tests/testing/support.h"

namespace warpsmith {
namespace {

class LedgerTest : public ::testing::Test {
 protected:
  // Files a bug that needs one of `ops`, and gives its id if it is new.
  std::string File(const std::vector<std::string>& ops, bool from_cpp = false) {
    PatternNode node{ops[0]};
    for (const std::string& op : ops) node.AddForm(op, {});
    const Failure failure{CaseOf("var x: s32\nload x, in[0]\n" + ops[0] + " x, x\nstore out[0], x"),
                          Must(Verdict::FromName("ptxas wrong code"))};
    Filing filing{
        .reduced = failure.test,
        .evidence = {"", "", failure.verdict.name(), {{{node}, {}, Workaround::kHideResult}}},
        .example = Dossier{Summarize(failure), failure, failure.test}};
    if (from_cpp) filing.from_cpp = failure.test;
    return Must(ledger_.RecordReduced({}, filing.evidence, filing)).value_or(Finding{}).id;
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
  Ledger ledger_{*store_};
};

TEST_F(LedgerTest, AVariantOfTwoEntriesJoinsThemAndBothIdsStillLeadThere) {
  const std::string older = File({"popc.b32"});
  const std::string newer = File({"brev.b32"}, true);
  ASSERT_EQ(Must(store_->ReadFindings()).size(), 2);
  EXPECT_EQ(File({"popc.b32", "brev.b32"}), "");
  ASSERT_EQ(Must(store_->ReadFindings()).size(), 1);
  ASSERT_EQ(ledger_.RecordAttributed({}, newer, false), absl::OkStatus());
  const Finding joined = Must(store_->Find(newer));
  EXPECT_EQ(std::tuple(joined.id, joined.hits, joined.from_cpp), std::tuple(older, 4, true));
  EXPECT_EQ(Must(store_->ReadVariants(older)).size(), 3);
  EXPECT_TRUE(IsFile(folder_.path() / joined.folder / "from_cpp.cu"));
  EXPECT_EQ(EntriesOf(folder_.path() / "findings", "").size(), 1);
}

TEST_F(LedgerTest, AnEntryThatAPersonHasMarkedStays) {
  File({"popc.b32"});
  const std::string marked = File({"brev.b32"});
  ASSERT_EQ(store_->Mark(marked, "reported", "a link"), absl::OkStatus());
  File({"popc.b32", "brev.b32"});
  EXPECT_EQ(Must(store_->Find(marked)).link, "a link");
}

}  // namespace
}  // namespace warpsmith
