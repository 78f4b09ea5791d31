// What release 1.0.0 wrote opens whole. tests/data/formats/1.0.0/README.md says what it holds.

#include "fuzz/bundles/bundle_format.h"
#include "ir/ws/ws_format.h"
#include "tests/testing/command_line.h"
#include "tests/testing/folders.h"

namespace warpsmith::triage {
namespace {

constexpr const char* kMarked = "f523dfdfe2";
constexpr const char* kDispute = "3aa6b5af7a";
constexpr const char* kFormerId = "aa3e52a9a8";

class Release1 : public CommandLine {
 protected:
  void SetUp() override { CopyFixture(".", folder_.path()); }

  Path At(const std::string& name) { return folder_.path() / name; }
  std::string Text(const std::string& name) { return Must(ReadFile(At(name))); }

  void ExpectWhole(const std::string& name) {
    Json list = Json::parse(Shell(Cat("warpsmith list ", name, " --json")));
    for (Json& finding : list) {
      EXPECT_EQ(finding.at("shown_by"), "compiler");
      for (const char* later : {"shown_by", "confirmation", "fails_on", "known_as", "sources"})
        finding.erase(later);
    }
    EXPECT_EQ(list, Json::parse(Text("list.json")));
    std::vector<std::string> status = Split(Text("status.txt"), '\n');
    // Its note says that wrong code needs a GPU, which is no longer so.
    *std::ranges::find_if(status, [](const std::string& line) {
      return line.starts_with("note:");
    }) = "note:      no machine code was run, so only crashes and front end bugs could show";
    EXPECT_THAT(Split(Shell("warpsmith status " + name), '\n'), ::testing::IsSupersetOf(status));
    EXPECT_THAT(Shell(Cat("warpsmith show ", name, " ", kFormerId)),
                ::testing::AllOf(HasSubstr(kDispute), HasSubstr("also as:    clz.b32")));
    EXPECT_EQ(Text(Cat(name, "/findings/", kMarked, "/notes.txt")), "A note of my own.\n");
    std::map<std::string, int64_t> hits;
    for (const auto& [cause, count, former_ids] :
         FactsOf(*Must(Store::Open(At(name), Store::kRead))))
      hits[cause.id] = count;
    EXPECT_EQ(hits,
              (decltype(hits){{kMarked, 5}, {"a92bef9a3c", 1}, {kDispute, 2}, {"1e73b21ec9", 2}}));
  }
};

TEST_F(Release1, ACampaignIsReadAsItWasAndLeftAsItIs) {
  const Snapshot before = SnapshotOf(At("campaign"));
  ExpectWhole("campaign");
  EXPECT_EQ(Shell(Cat("warpsmith show campaign ", kFormerId)), Text("show.txt"));
  EXPECT_THAT(Shell("warpsmith report campaign -o /dev/stdout"),
              ::testing::AllOf(HasSubstr("href=\"https://example.com/bugs/1\""),
                               HasSubstr("bfind.u32 crashes it"), HasSubstr("3 failures wait")));
  Shell(Cat("warpsmith export campaign ", kMarked, " -o bug && grep -q popc.b32 bug/repro.cu"));
  EXPECT_THAT(Text("bug/report.md"), HasSubstr("SIGSEGV"));
  EXPECT_TRUE(SnapshotOf(At("campaign")) == before);
}

TEST_F(Release1, AFindingCameFromHardwareOnlyIfAGpuRanIt) {
  const auto shown_by = [&] {
    std::multiset<ShownBy> all;
    for (const Finding& finding : StateOf("campaign").findings) all.insert(finding.shown_by);
    return all;
  };
  using enum ShownBy;
  EXPECT_EQ(shown_by(), (std::multiset{kCompiler, kCompiler, kCompiler}));
  Shell("sed -i 's/is refused/goes wrong/' campaign/disputed/*/finding.json");
  EXPECT_EQ(shown_by(), (std::multiset{kCompiler, kCompiler, kEmulator}));
  Shell(R"(sed -i '1a "gpu": {"name": "H100", "capability": 90},' campaign/*/*/finding.json)");
  EXPECT_EQ(shown_by(), (std::multiset{kCompiler, kCompiler, kHardware}));
}

TEST_F(Release1, ACampaignIsUpgradedWholeAndThenOutlivesItsDatabase) {
  Shell(Cat("warpsmith mark campaign ", kMarked, " reported"));
  ExpectWhole("campaign");
  std::filesystem::remove(At("campaign/campaign.db"));
  ExpectWhole("campaign");
}

TEST_F(Release1, ACampaignResumesWithItsQueueAndItsCauses) {
  // A campaign keeps its toolchain's version, and this machine may have another.
  ASSERT_EQ(
      Must(Database::Open(At("campaign/campaign.db"), true))
          .Execute("UPDATE settings SET value = ? WHERE name = 'toolchain'", {toolchain_.version}),
      absl::OkStatus());
  {
    const std::unique_ptr<Store> store = Must(Store::Open(At("campaign"), Store::kRun));
    for (int i = 0; i < 3; ++i) {
      const QueuedFailure queued = Must(store->queue().Take({})).value_or(QueuedFailure{});
      EXPECT_EQ(queued.verdict.kind, oracles::Verdict::kDisputed);
      EXPECT_THAT(PrintCase(queued.test), ::testing::ContainsRegex("(cnot|clz).b32"));
    }
    Failure crash = WrongCodeIn({"not.b32", "popc.b32"});
    crash.verdict.kind = oracles::Verdict::kCrash;
    ASSERT_EQ(store->RecordBatch(0, 64, {}, {crash}), absl::OkStatus());
  }
  WriteCrashingPtxas("popc.b32");
  Shell("warpsmith fuzz --on cpu --toolchain ./ptxas --audit-share 0 --cases 576 --out campaign");
  const CampaignState state = StateOf("campaign");
  ASSERT_EQ(state.findings.size(), 3);
  const Finding& marked = state.findings[0];
  EXPECT_EQ(std::tuple(marked.id, marked.link, marked.hits),
            std::tuple(kMarked, "https://example.com/bugs/1", 6));
}

TEST_F(Release1, ACampaignMergesAgainAndAgain) {
  for (int i = 0; i < 2; ++i) {
    Shell("warpsmith merge campaign -o all");
    ExpectWhole("all");
    Shell(Cat("warpsmith mark campaign ", kMarked, " reported"));
  }
}

TEST_F(Release1, AMergeOfItsOwnIsBroughtUpToDate) {
  CopyFixture("campaign", At("all"));
  ASSERT_EQ(Must(Database::Open(At("all/campaign.db"), true))
                .Execute("UPDATE settings SET value = '1' WHERE name = 'merged'"),
            absl::OkStatus());
  Shell("warpsmith merge campaign -o all");
  ExpectWhole("all");
  // Its folders have no manifest, and yet take a better example.
  const std::unique_ptr<Store> other = Must(Store::Open(At("other"), Store::kRun));
  const Finding old = StateOf("all").findings.at(0);
  FindingDetails details = Must(ReadDetails(At("all"), old));
  details.original = details.reduced.test;
  details.finding.operations = 0;
  Must(BugTracker(*other).RecordByForm(details));
  Shell(Cat("warpsmith mark all ", old.id, " confirmed && warpsmith merge campaign other -o all"));
  const Finding now = StateOf("all").findings.at(0);
  EXPECT_EQ(std::tuple(now.state, now.hits, now.operations),
            std::tuple(FindingState::kConfirmed, old.hits + 1, 0));
}

TEST_F(Release1, ACorpusEntryRuns) {
  WriteCrashingPtxas("popc.b32");
  EXPECT_THAT(Shell("warpsmith corpus run seeds --on cpu --toolchain ./ptxas"),
              HasSubstr("\n1 known failure, 0 skipped\n"));
  Shell(Cat("warpsmith corpus add campaign ", kMarked, " --name popc"));
}

TEST_F(Release1, ABundleRuns) {
  const fuzz::BundledBatch batch = Must(fuzz::ReadBatch(fuzz::BatchFile(At("bundle"), 0)));
  EXPECT_EQ(batch.toolchain, "13.0.88");
  EXPECT_EQ(batch.modules.size(), 1);
  Shell("warpsmith bundle run bundle --on cpu --out ran");
  const CampaignState state = StateOf("ran");
  EXPECT_EQ(state.settings.at("seed"), "3");
  EXPECT_EQ(std::pair(state.total("cases"), state.total("failing_cases")), std::pair(1L, 0L));
}

TEST_F(Release1, CasesAreReadWholeAndHaveAnswers) {
  for (const char* name : {"version2.ws", "version3.ws"}) {
    const std::string text = Text(name);
    const ir::Case test = Must(routes::ParseCase(text));
    EXPECT_THAT(PrintCase(test), ::testing::EndsWith(text.substr(text.find('\n')))) << name;
    EXPECT_FALSE(Must(oracles::MakeSubject(test)).expected.empty());
  }
}

}  // namespace
}  // namespace warpsmith::triage
