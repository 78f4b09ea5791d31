// No command deletes or overwrites what it did not write, or what a person has changed since. Each
// is run once to learn its paths, and then again with a stranger's things at all of them.

#include "ir/ws/ws_format.h"
#include "support/random.h"
#include "tests/testing/command_line.h"
#include "tests/testing/folders.h"

namespace warpsmith::fuzz {
namespace {

struct Writer {
  std::string name;
  std::string command;                   // It runs in an empty folder, beside its inputs.
  std::vector<std::string> others = {};  // Paths that it uses at times, or leaves nothing at.
  std::string preparation = "true";
};

void PrintTo(const Writer& writer, std::ostream* out) { *out << writer.command; }

class Strangers : public CommandLine, public ::testing::WithParamInterface<Writer> {
 protected:
  void SetUp() override {
    WriteQuickPtxas();
    // Whatever is generated, a batch of several kernels fails with one, and none with the other.
    WriteIdlePtxas("grep -q 'entry k1(' kernel.ptx && kill -SEGV $$", "crowded");
    WriteIdlePtxas("", "calm");
    Write("k.ws", PrintCase(WrongCodeIn({"not.b32", "popc.b32"}).test));
    Write("k.ptx", PtxKernel("ld.u32 %r0, [%in]; popc.b32 %r0, %r0; st.u32 [%out], %r0;"));
    Write("k.cu", "__global__ void k(int* out, int x) { out[0] = __popc(x); }\n");
    Write("cvise", "#!/bin/sh\n");
    Write("micromamba",
          "#!/bin/sh\nfor word; do [ \"$last\" = --prefix ] && to=$word; last=$word; done\n"
          "mkdir -p $to/bin $to/share; echo text > $to/share/licence\n"
          "printf '#!/bin/sh\\necho release 12.9, V12.9.41' > $to/bin/ptxas; chmod +x $to/bin/*\n");
    const std::unique_ptr<triage::Store> store =
        Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun));
    triage::BugTracker tracker(*store);
    Write("id", FileBug(tracker, {"popc.b32"}));
    ASSERT_EQ(store->RecordBatch(0, 1, {}, {WrongCodeIn({"not.b32"})}), absl::OkStatus());
    Shell("chmod +x cvise micromamba; " + GetParam().preparation);
  }

  // Gives what it printed if it refused.
  std::optional<std::string> Try() {
    const std::string output = Shell(
        Cat("PATH=$PWD:$PATH; cd here; { ", GetParam().command, "; } 2>&1; echo \"status $?\""));
    if (output.ends_with("status 0\n")) return std::nullopt;
    EXPECT_THAT(output, ::testing::EndsWith("status 2\n"));
    return output;
  }

  void Clear() { Shell("rm -rf here away; mkdir here away"); }

  // A file, a folder, or a link to one of them or to nothing.
  void Plant(const Path& path) {
    const uint64_t kind = random_.Below(6);
    const Path at = here_ / path;
    const Path target = kind < 3 ? at : away_ / Cat(random_.Below(1'000'000'000));
    ASSERT_EQ(MakeFolders(at.parent_path()), absl::OkStatus());
    if (kind < 5) PutFile(kind == 2 || kind == 3 ? target / "mine" : target, "a stranger's\n");
    if (target != at) std::filesystem::create_symlink(target, at);
  }

  // While it refuses, what it names is taken away. So each refusal is met, and then the run that
  // keeps the rest.
  void ExpectAllSurvive(std::set<Path> planted) {
    while (true) {
      const Snapshot before = SnapshotOf(here_);
      const Snapshot linked = SnapshotOf(away_);
      const std::optional<std::string> refusal = Try();
      const Snapshot after = SnapshotOf(here_);
      ExpectKept(linked, SnapshotOf(away_), std::nullopt);
      ExpectKept(before, after, planted);
      if (!refusal) return;
      if (GetParam().name != "Toolchain") {  // It only ever adds files.
        EXPECT_TRUE(after == before) << "it changed something, and then said: " << *refusal;
      }
      Path named;
      for (const Path& path : planted) {
        if (refusal->find(path.string()) != std::string::npos &&
            path.string().size() > named.string().size())
          named = path;
      }
      ASSERT_NE(named, "") << "it names nothing that is in its way: " << *refusal;
      std::filesystem::remove_all(here_ / named);
      planted.erase(named);
    }
  }

  // With no `within`, all of it.
  static void ExpectKept(const Snapshot& before, const Snapshot& after,
                         const std::optional<std::set<Path>>& within) {
    for (const auto& [path, content] : before) {
      if (within && !within->contains(path) && !within->contains(path.parent_path())) continue;
      EXPECT_TRUE(after.contains(path) && after.at(path) == content) << path << " is lost";
    }
  }

  Path here_ = folder_.path() / "here";
  Path away_ = folder_.path() / "away";
  Random random_{1};
};

TEST_P(Strangers, Survive) {
  Clear();
  ASSERT_EQ(Try(), std::nullopt);
  ASSERT_EQ(Try(), std::nullopt) << "it cannot replace its own output";
  const Snapshot written = SnapshotOf(here_);
  ASSERT_FALSE(written.empty());

  std::set<Path> edited;
  for (const auto& [path, content] : written) {
    EXPECT_NE(path.extension(), ".old") << "it did not know its own output";
    if (content == "folder" || path.filename().string().starts_with("campaign.db")) continue;
    // It stays valid in each language.
    PutFile(here_ / path, content + (path.extension() == ".json" ? " " : "\n// A remark.\n"));
    edited.insert(path);
  }
  ExpectAllSurvive(edited);

  // A stranger's folder hides the paths within it, so each depth has a round.
  std::map<int64_t, std::set<Path>> by_depth;
  std::vector<Path> paths(GetParam().others.begin(), GetParam().others.end());
  for (const auto& [path, content] : written) paths.push_back(path);
  for (const Path& path : paths) by_depth[std::distance(path.begin(), path.end())].insert(path);
  for (const auto& [depth, level] : by_depth) {
    Clear();
    for (const Path& path : level) Plant(path);
    ExpectAllSurvive(level);
  }
}

std::vector<Writer> Writers() {
  const std::vector<std::string> of_campaign = {"out/draft",
                                                "out/flaky",
                                                "out/disputed",
                                                "out/campaign.db-wal",
                                                "out/campaign.db-shm",
                                                "out/campaign.db-journal",
                                                "out/findings/0123456789"};
  const std::string cases =
      " --toolchain ../crowded --route ptx --seed 2 --features no-tma,no-cooperation,no-calls "
      "--arch sm_90a --cases ";
  const std::string toolset = " --on cpu --toolchain ../ptxas --build -O3";
  const std::string kit =
      "real=$(dirname \"$(realpath \"$CUDA_HOME\")\")/..; mkdir -p kit/bin; cp ptxas kit/bin; "
      "for part in $real/*; do [ -e kit/${part##*/} ] || ln -s $part kit; done";
  return {{"Fuzz",
           Cat("warpsmith fuzz --on cpu --avoid none --baseline-share 0 --out out", cases,
               "3 && test -d out/findings"),
           of_campaign},
          {"Guidance", Cat("warpsmith fuzz --on cpu --jobs 1 --out out", cases, 1)},
          {"Merge", "warpsmith merge ../night -o out", of_campaign},
          {"Report", "warpsmith report ../night -o page.html"},
          {"ExportOfAFinding",
           "warpsmith export ../night $(cat ../id) --on cpu -o out",
           {"out/repro.py", "out/good.py", "out/from_cpp.cu", "out/bad.sass", "out/good.sass"}},
          {"ExportOfAFile", "warpsmith export ../k.ptx -o out" + toolset, {"out/repro.py"}},
          {"ReduceWs", "warpsmith reduce ../k.ws -o small.ws" + toolset},
          {"ReducePtx", "warpsmith reduce ../k.ptx -o small.ptx" + toolset},
          {"ReduceCuda",
           "warpsmith reduce ../k.cu -o small.cu --on cpu --toolchain ../kit --build -O3",
           {},
           kit},
          {"BundleWrite", Cat("warpsmith bundle write out", cases, 2)},
          {"BundleRun", "warpsmith bundle run ../bundle --on cpu --out out && test -d out/verdicts",
           of_campaign, Cat("mkdir here; cd here; warpsmith bundle write ../bundle", cases, 3)},
          {"CorpusAdd", "warpsmith corpus add ../night $(cat ../id) --corpus out"},
          {"Junit",
           "warpsmith corpus run ../mine --on cpu --toolchain ../ptxas --junit out.xml",
           {},
           "warpsmith corpus add k.ws --corpus mine --on cpu --toolchain ./ptxas"},
          {"Toolchain", "XDG_CACHE_HOME=$PWD warpsmith toolchain add --with micromamba 12.9"},
          {"LibFuzzer",
           "mkdir -p units 2>/dev/null; test -d units || { echo units; (exit 2); } && "
           "warpsmith-libfuzzer units --route=ptx --toolchain=../calm -seed=1 -runs=4 "
           "-exact_artifact_path=crash",
           {"crash"}}};
}

INSTANTIATE_TEST_SUITE_P(, Strangers, ::testing::ValuesIn(Writers()),
                         [](const auto& writer) { return writer.param.name; });

}  // namespace
}  // namespace warpsmith::fuzz
