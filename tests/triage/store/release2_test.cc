// What release 2.0.0 wrote opens whole. tests/data/formats/2.0.0/README.md says what it holds.

#include "ir/ws/ws_format.h"
#include "tests/testing/command_line.h"

namespace warpsmith::triage {
namespace {

class Release2 : public CommandLine {
 protected:
  void SetUp() override {
    std::filesystem::copy(Path(WARPSMITH_TEST_DATA) / "formats/2.0.0", folder_.path(),
                          std::filesystem::copy_options::recursive);
  }

  std::string Text(const std::string& name) { return Must(ReadFile(folder_.path() / name)); }

  void ExpectWhole(const std::string& name) {
    EXPECT_EQ(Json::parse(Shell(Cat("warpsmith list ", name, " --json"))),
              Json::parse(Text("list.json")));
    const Json status = Json::parse(Shell(Cat("warpsmith status ", name, " --json")));
    const Json then = Json::parse(Text("status.json"));
    for (const char* key : {"cases", "verdicts", "waiting_to_reduce", "yield", "digest"})
      EXPECT_EQ(status.at(key), then.at(key)) << key;
    EXPECT_EQ(Text(name + "/findings/688551f395/notes.txt"), "A note of my own.\n");
  }
};

TEST_F(Release2, ACampaignOpensWithItsDatabaseAndWithout) {
  ExpectWhole("campaign");
  std::filesystem::remove(folder_.path() / "campaign/campaign.db");
  ExpectWhole("campaign");
}

TEST_F(Release2, TheFailuresThatWaitAreRead) {
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path() / "campaign", Store::kRun));
  const QueuedFailure queued = Must(store->queue().Take({})).value_or(QueuedFailure{});
  EXPECT_EQ(queued.verdict.kind, oracles::Verdict::kCrash);
  EXPECT_THAT(PrintCase(queued.test), HasSubstr("bfind.s64"));
}

TEST_F(Release2, ACorpusEntryAndABundleRun) {
  EXPECT_THAT(Shell("warpsmith corpus run seeds --on cpu"),
              HasSubstr("\n1 known failure, 0 skipped\n"));
  Shell("warpsmith bundle run bundle --on cpu --out ran");
  EXPECT_EQ(StateOf("ran").total("cases"), 1);
}

TEST_F(Release2, ACaseIsReadWholeAndHasAnAnswer) {
  const std::string text = Text("version3.ws");
  const ir::Case test = Must(routes::ParseCase(text));
  EXPECT_THAT(PrintCase(test), ::testing::EndsWith(text.substr(text.find('\n'))));
  EXPECT_FALSE(Must(oracles::MakeSubject(test)).expected.empty());
}

}  // namespace
}  // namespace warpsmith::triage
