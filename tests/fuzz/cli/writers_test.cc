// What the commands that write do with their inputs, their earlier outputs and an interruption.

#include "ir/ws/ws_format.h"
#include "tests/testing/command_line.h"
#include "tests/testing/folders.h"

namespace warpsmith::fuzz {
namespace {

class Writing : public CommandLine {
 protected:
  void SetUp() override {
    WriteQuickPtxas();
    Write("k.ws", PrintCase(WrongCodeIn({"not.b32", "clz.b32", "popc.b32", "neg.s32"}).test));
    Write("k.ptx", PtxKernel("ld.u32 %r0, [%in];\nnot.b32 %r0, %r0;\nclz.b32 %r0, %r0;\n"
                             "popc.b32 %r0, %r0;\nneg.s32 %r0, %r0;\nst.u32 [%out], %r0;"));
  }

  std::string MakeNight() {
    const std::unique_ptr<triage::Store> store =
        Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun));
    triage::Failure crash = WrongCodeIn({"popc.b32"});
    crash.verdict = {
        .kind = oracles::Verdict::kCrash, .stage = oracles::Stage::kPtxas, .built = false};
    return Must(triage::BugTracker(*store).RecordByForm({Summarize(crash), crash, crash.test})).id;
  }

  // Signals a reduction once the file `stuck` is there, and expects the process named in it to end.
  // It gets one core, so that it tries its candidates one after another.
  void Interrupt(const std::string& arguments, const std::string& signal) {
    Shell(Cat(
        "chmod +x *; core=$(taskset -cp $$ | grep -o '[0-9]*$'); PATH=$PWD:$PATH taskset -c $core "
        "warpsmith reduce ",
        arguments, " & until [ -s stuck ]; do kill -0 $! || exit; sleep 0.02; done; kill -", signal,
        " $!; wait $! || exit; for i in $(seq 3000); do grep -qs sleep /proc/$(cat stuck)/cmdline "
        "|| exit 0; sleep 0.02; done; kill $(cat stuck); exit 1"));
  }

  std::string Stuck() { return ShellWord((folder_.path() / "stuck").string()); }

  static constexpr const char* kToolset = " --on cpu --toolchain ./ptxas --build -O3";
};

TEST_F(Writing, ReduceNeverWritesOverItsInput) {
  Shell(Cat("warpsmith reduce k.ptx -o small.ptx", kToolset,
            " && ln small.ptx hard.ptx && ln -s small.ptx soft.ptx"));
  const Snapshot before = SnapshotOf(folder_.path());
  for (const char* files : {"k.ptx -o k.ptx", "small.ptx -o ./small.ptx", "small.ptx -o hard.ptx",
                            "small.ptx -o soft.ptx"})
    EXPECT_THAT(Shell(Cat("warpsmith reduce ", files, kToolset), 2),
                HasSubstr("overwrite the input"));
  EXPECT_TRUE(SnapshotOf(folder_.path()) == before);
}

TEST_F(Writing, StandardOutputIsWrittenToAndNotTruncated) {
  EXPECT_THAT(Shell(Cat("echo earlier > log; warpsmith reduce k.ptx -o /dev/stdout", kToolset,
                        " >> log 2>/dev/null && cat log")),
              ::testing::AllOf(::testing::StartsWith("earlier\n"), HasSubstr("popc")));
}

TEST_F(Writing, OutputsWithNoSealOrManifestAreReplacedAndNothingOfThemIsLost) {
  const std::string id = MakeNight();
  const std::string commands = Cat("warpsmith report night && warpsmith reduce k.ws -o small.ws",
                                   kToolset, " && warpsmith reduce k.ptx -o small.ptx", kToolset,
                                   " && warpsmith export k.ptx -o bug", kToolset);
  const std::string unseal = "sed -i '$d' night/report.html small.*; rm bug/.warpsmith-export; ";
  Shell(Cat(commands, " && ", unseal, commands));
  EXPECT_EQ(Shell("find . -name '*.old'"), "");
  Shell(Cat(unseal, "sed -i 's/^#include/#include /' bug/repro.cu; cp bug/repro.cu edited; ",
            "warpsmith mark night ", id, " fixed && ", commands));
  Shell("cmp edited bug/repro.cu.old && test -s night/report.html.old");
}

TEST_F(Writing, AnExportTakesAwayWhatTheOneBeforeItLeft) {
  Shell(Cat("warpsmith export k.ptx -o bug", kToolset));
  OutputFolder earlier(folder_.path() / "bug", "export");
  ASSERT_EQ(earlier.Write({{"repro.py", "earlier"}}, folder_.path()), absl::OkStatus());
  Shell(Cat("warpsmith export k.ptx -o bug", kToolset, " && test ! -e bug/repro.py"));
  EXPECT_THAT(Shell(Cat("warpsmith export bug/kernel.ptx -o bug", kToolset), 2),
              HasSubstr("would overwrite"));
}

TEST_F(Writing, MarkAndBisectLeaveAPersonsFilesAndTheMarkOutlivesTheDatabase) {
  const std::string id = MakeNight();
  const Path finding = folder_.path() / "night/findings" / id;
  for (const char* name : {"finding.backup", "summary.txt", "notes.txt"})
    PutFile(finding / name, "mine");
  Shell(Cat("sed -i 's/^{/{\"remark\": \"mine\",/' ",
            ShellWord((finding / "finding.json").string())));
  Shell(Cat("warpsmith mark night ", id, " confirmed && warpsmith bisect night ", id,
            " --on cpu --runs 1 && rm night/campaign.db"));
  for (const char* name : {"finding.backup", "summary.txt", "notes.txt", "finding.json"})
    EXPECT_THAT(Must(ReadFile(finding / name)), HasSubstr("mine"));
  EXPECT_THAT(Shell("warpsmith list night --state confirmed"), HasSubstr(id));
}

TEST_F(Writing, AcceptChangesOnlyTheLinesOfResults) {
  const std::string head = "\r\n// warpsmith corpus entry: 1\r\n//title:  Mine \r\n";
  const std::string answer = Shell(
      Cat("warpsmith corpus add k.ws", kToolset, " >/dev/null 2>&1; grep expected: seeds/k.ws"));
  const std::string rest = Cat("// note: see C:\\bugs\r\n", answer, "\r\n\r\n// passes: no key\r\n",
                               Must(ReadFile(folder_.path() / "k.ws")), "\n\n");
  PutFile(folder_.path() / "mine/entry.ws", head + rest);
  Shell("warpsmith corpus run mine --accept --on cpu --toolchain ./ptxas; true");
  EXPECT_THAT(Must(ReadFile(folder_.path() / "mine/entry.ws")),
              ::testing::AllOf(::testing::StartsWith(head + "// verdict: ptxas crash\r\n"),
                               ::testing::EndsWith(rest)));
}

TEST_F(Writing, SweepRefusesBeforeItStarts) {
  PutFile(folder_.path() / "out/campaign.db", "a stranger's");
  EXPECT_THAT(Shell("warpsmith sweep --on cpu --out out", 2), HasSubstr("out/campaign.db"));
  EXPECT_THAT(Shell("warpsmith sweep --on cpu --record k.ws", 2), HasSubstr("k.ws is in the way"));
}

TEST_F(Writing, FailuresThatWaitAreNotPassedOffAsNoFindings) {
  ASSERT_EQ(Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun))
                ->RecordBatch(0, 64, {}, std::vector(2, WrongCodeIn({"not.b32"}))),
            absl::OkStatus());
  for (const char* command :
       {"list night", "list night --json", "status night", "report night -o /dev/stdout"})
    EXPECT_THAT(Shell(Cat("warpsmith ", command)),
                ::testing::AllOf(HasSubstr("2 failures wait"), Not(HasSubstr("no findings"))));
}

class Interrupting : public Writing, public ::testing::WithParamInterface<std::string> {};

TEST_P(Interrupting, AReductionThatIsStuckInACompilerWritesTheSmallestSoFar) {
  // It sticks once it has failed on a case with no neg, which is thus the smallest so far.
  Shell("mv ptxas quick");
  const std::string smaller = ShellWord((folder_.path() / "smaller").string());
  Write("ptxas",
        Cat("#!/bin/sh\nif [ \"$1\" = kernel.ptx ]; then\n[ -e ", smaller, " ] && [ $(wc -l < ",
            smaller, ") -gt 3 ] && echo $$ >", Stuck(), " && exec sleep 1000\n[ -e ", smaller,
            " ] || { grep -q popc $1 && ! grep -q neg $1; } && echo >>", smaller, "\nfi\nexec ",
            ShellWord((folder_.path() / "quick").string()), " \"$@\"\n"));
  const std::string small = "small." + GetParam();
  Interrupt(Cat("k.", GetParam(), " -o ", small, kToolset, " --compile-timeout 1000"),
            GetParam() == "ws" ? "INT" : "TERM");
  EXPECT_THAT(Shell("cat " + small), ::testing::AllOf(HasSubstr("popc"), Not(HasSubstr("neg"))));
  Shell(Cat("warpsmith check --on cpu --toolchain ./quick --build -O3 ", small), 1);
}

INSTANTIATE_TEST_SUITE_P(, Interrupting, ::testing::Values("ws", "ptx"),
                         [](const auto& language) { return language.param; });

TEST_F(Writing, AnInterruptedReductionOfCudaEndsCviseAndWritesTheSmallestSoFar) {
  Write("cc", Cat("#!/bin/sh\nin=$1 out=$2; shift 2\nwarpsmith nvrtc-worker ",
                  ShellWord(toolchain_.nvrtc.string()),
                  " $in $out \"$@\" || exit\ncase \" $* \" in *' -G '*) ;; *) sed -i s/popc/clz/ "
                  "$out; esac\n"));
  Write("k.cu",
        "__device__ int unused(int x) { return x; }\n"
        "__global__ void k(int* out, int x) { out[0] = __popc(x); }\n");
  // It takes one step, and leaves a worker in a session of its own.
  Write("cvise", Cat("#!/bin/sh\n[ $1 = --version ] && exit\nsed -i /unused/d kernel.cu; ./test\n",
                     "setsid sh -c 'echo $$ > $0; exec sleep 1000' ", Stuck(), " &\nwait\n"));
  Interrupt(
      "k.cu -o small.cu --arg zeros:4 --arg u32:7 --on cpu --arch sm_90a --build -O3 "
      "--toolchain 'cmd:./cc {in} {out} {options}'",
      "INT");
  EXPECT_THAT(Shell("cat small.cu"), ::testing::AllOf(HasSubstr("popc"), Not(HasSubstr("unused"))));
}

}  // namespace
}  // namespace warpsmith::fuzz
