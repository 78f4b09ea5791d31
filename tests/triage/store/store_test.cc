#include "triage/store/store.h"

#include "ir/ws/ws_format.h"
#include "tests/testing/support.h"

namespace warpsmith {
namespace {

Failure Wrong(const std::string& statements) {
  return {CaseOf("var x: u32\nload x, in[0]\n" + statements + "\nstore out[0], x"),
          {Verdict::kWrongCode, Stage::kPtxas}};
}

Filing FilingOf(const Failure& reduced, const std::string& id) {
  Dossier dossier{Summarize(reduced), reduced, reduced.test, {}};
  Rename(dossier.finding, id);
  return {{id}, reduced.test, {}, 1000, dossier};
}

class StoreTest : public ::testing::Test {
 protected:
  QueuedFailure Take(bool even_familiar) {
    return Must(store_->TakeFailure({.familiar = even_familiar})).value_or(QueuedFailure{});
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Store> store_ = Must(Store::Open(folder_.path(), Store::kRun));
};

TEST_F(StoreTest, FoldersOfVersions1And2OpenAndGoOn) {
  for (const int version : {1, 2}) {
    const Path old = folder_.path() / std::to_string(version);
    ASSERT_EQ(MakeFolders(old), absl::OkStatus());
    Database database = Must(Database::Open(old / "campaign.db", true));
    std::vector<std::string> script = {
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE totals (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
        "CREATE TABLE batches (number INTEGER PRIMARY KEY, cases_done INTEGER NOT NULL)",
        "CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, familiar, verdict, form)",
        "CREATE TABLE queued_cases (id INTEGER PRIMARY KEY, ws TEXT NOT NULL)",
        ("CREATE TABLE findings (id, verdict, title, form, build, folder, operations, is_finding, "
         "hits)"),
        "INSERT INTO settings VALUES ('toolchain', '13.0.88')",
        "INSERT INTO queue VALUES (1, 1, 'ptxas wrong code', 'not.b32')",
        "INSERT INTO queued_cases VALUES (1, '" + PrintCase(Wrong("not.b32 x, x").test) + "')",
        "INSERT INTO findings VALUES ('a1', 'ptxas crash', 'T', '', 'ptx', 'findings/a1', 2, 1, 7)",
        "PRAGMA user_version = " + std::to_string(version)};
    for (const char* table : {"queue", "findings"}) {
      if (version == 2)
        script.push_back(std::string("ALTER TABLE ") + table + " ADD COLUMN toolchain DEFAULT ''");
    }
    for (const std::string& sql : script) ASSERT_EQ(database.Execute(sql), absl::OkStatus());
    for (const Store::Access access : {Store::kRead, Store::kAnnotate, Store::kRun}) {
      store_ = Must(Store::Open(old, access));
      const Finding finding = Must(store_->Find("a"));
      EXPECT_EQ(std::tuple(finding.toolchain, finding.hits, finding.state),
                std::tuple("13.0.88", 7, "new"));
      if (access == Store::kRead) {
        EXPECT_EQ(Must(database.Query("PRAGMA user_version"))[0][0].number, version);
      }
    }
    EXPECT_EQ(Take(false).verdict, "ptxas wrong code");
  }
}

TEST_F(StoreTest, UntriedFailuresComeFirstAndFamiliarOnesLast) {
  const std::vector failures = {Wrong("not.b32 x, x"), Wrong("popc.b32 x, x"),
                                Wrong("not.b32 x, x\nnot.b32 x, x")};
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, failures), absl::OkStatus());
  for (const bool familiar : {true, false}) {
    QueuedFailure queued = Take(false);
    queued.familiar = familiar;
    ASSERT_EQ(store_->PutBack(queued), absl::OkStatus());
  }
  EXPECT_TRUE(Take(false).test == failures[2].test);
  EXPECT_TRUE(Take(false).test == failures[1].test);
  EXPECT_EQ(Take(false).id, 0);
  EXPECT_TRUE(Take(true).test == failures[0].test);
}

TEST_F(StoreTest, AVerdictWithManyFailuresDoesNotStarveAnother) {
  Failure crash = Wrong("not.b32 x, x");
  crash.verdict.kind = Verdict::kCrash;
  const Failure wrong = Wrong("not.b32 x, x\nnot.b32 x, x");
  ASSERT_EQ(store_->RecordReduced({}, FilingOf(wrong, "aa")), absl::OkStatus());
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {crash, crash, crash, wrong}), absl::OkStatus());
  EXPECT_EQ(Take(false).verdict, "ptxas crash");
  EXPECT_EQ(Take(false).verdict, "ptxas wrong code");
}

TEST_F(StoreTest, AnAuditThatDisagreesMovesTheHit) {
  const Failure failure = Wrong("not.b32 x, x");
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {failure, failure}), absl::OkStatus());
  ASSERT_EQ(store_->RecordReduced(Take(false), FilingOf(failure, "aa")), absl::OkStatus());
  QueuedFailure queued = Take(false);
  queued.audit_of = "aa";
  ASSERT_EQ(store_->RecordAttributed(queued, {"aa"}), absl::OkStatus());
  EXPECT_EQ(Must(store_->Find("aa")).hits, 2);
  EXPECT_EQ(Must(store_->Read()).waiting, 0);

  ASSERT_EQ(store_->RecordReduced(Take(false), FilingOf(failure, "ab")), absl::OkStatus());
  const CampaignState state = Must(store_->Read());
  EXPECT_EQ(Must(store_->Find("aa")).hits, 1);
  EXPECT_EQ(Must(store_->Find("ab")).hits, 1);
  EXPECT_EQ(state.total("audits_wrong"), 1);
  EXPECT_EQ(state.total("failures_attributed") + state.total("failures_reduced"), 2);
  EXPECT_THAT(ErrorOf(store_->Find("a")), HasSubstr("2 findings have ids"));
}

TEST_F(StoreTest, ABetterExampleKeepsWhatWasMarked) {
  const Failure longer = Wrong("not.b32 x, x\nnot.b32 x, x");
  ASSERT_EQ(store_->RecordReduced({}, FilingOf(longer, "aa")), absl::OkStatus());
  ASSERT_EQ(Must(Store::Open(folder_.path(), Store::kAnnotate))->Mark("aa", "reported", "'; --"),
            absl::OkStatus());
  ASSERT_EQ(store_->RecordReduced({}, FilingOf(Wrong("not.b32 x, x"), "aa")), absl::OkStatus());
  const Finding finding = Must(store_->Find("aa"));
  EXPECT_EQ(std::tuple(finding.state, finding.link, finding.hits),
            std::tuple("reported", "'; --", 2));
  EXPECT_EQ(CountOperations(Must(ReadDossier(folder_.path(), finding)).reduced.test.program), 3);
}

TEST_F(StoreTest, AFailureThatWasTakenButNotFinishedIsThereAfterARestart) {
  ASSERT_EQ(store_->RecordBatch(0, 64, {}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  ASSERT_EQ(store_->RecordBatch(2, 64, {}, {}), absl::OkStatus());
  EXPECT_NE(Take(false).id, 0);
  store_.reset();
  store_ = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_NE(Take(false).id, 0);
  EXPECT_EQ(Must(store_->FirstUnfinishedBatch(64)), 1);
}

TEST_F(StoreTest, RefusesASecondWriterAndALaterFormat) {
  EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), Store::kRun)),
              HasSubstr("another campaign is running"));
  ASSERT_EQ(Must(Database::Open(folder_.path() / "campaign.db", true))
                .Execute("PRAGMA user_version = 99"),
            absl::OkStatus());
  EXPECT_THAT(ErrorOf(Store::Open(folder_.path(), Store::kRead)), HasSubstr("format version 99"));
}

TEST_F(StoreTest, AFolderOfVersion3GoesOn) {
  ASSERT_EQ(store_->RecordBatch(0, 1, {{"cases", 1}}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  store_.reset();
  for (const char* sql :
       {"DROP TABLE signals", "DROP INDEX queue_in_order", "PRAGMA user_version = 3"})
    ASSERT_EQ(Must(Database::Open(folder_.path() / "campaign.db", true)).Execute(sql),
              absl::OkStatus());
  EXPECT_EQ(Must(Must(Store::Open(folder_.path(), Store::kRead))->Read()).waiting, 1);
  store_ = Must(Store::Open(folder_.path(), Store::kRun));
  ASSERT_EQ(store_->RecordBatch(1, 1, {}, {}, {7}), absl::OkStatus());
  EXPECT_EQ(Must(store_->Read()).signals[kSassOpcode], 1);
  EXPECT_EQ(Take(false).verdict, "ptxas wrong code");
}

TEST_F(StoreTest, CopiesOfAFolderStayAndAreNoFindings) {
  ASSERT_EQ(store_->RecordReduced({}, FilingOf(Wrong("not.b32 x, x"), "aaaaaaaaaa")),
            absl::OkStatus());
  store_.reset();
  const Path findings = folder_.path() / "findings";
  std::filesystem::copy(findings / "aaaaaaaaaa", findings / "bbbbbbbbbb");
  std::filesystem::copy(findings / "aaaaaaaaaa", findings / "my notes");
  std::filesystem::rename(findings / "aaaaaaaaaa", findings / "aaaaaaaaaa.old");
  store_ = Must(Store::Open(folder_.path(), Store::kRun));
  EXPECT_EQ(EntriesOf(findings).size(), 3);
  EXPECT_EQ(Must(store_->ReadFindings()).size(), 1);
  EXPECT_EQ(ReadDossier(folder_.path(), Must(store_->Find("a"))).status(), absl::OkStatus());
}

TEST_F(StoreTest, AFailureThatOurToolsFailOnIsTriedThreeTimes) {
  ASSERT_EQ(store_->RecordBatch(0, 1, {}, {Wrong("not.b32 x, x")}), absl::OkStatus());
  int tries = 0;
  for (QueuedFailure taken = Take(true); taken.id != 0 && tries < 9; taken = Take(true), ++tries)
    store_->GiveUp(taken.id);
  EXPECT_EQ(tries, 3);
  EXPECT_EQ(Must(store_->Read()).waiting, 1);
}

}  // namespace
}  // namespace warpsmith
