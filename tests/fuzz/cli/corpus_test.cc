#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class Corpus : public CommandLine {
 protected:
  void SetUp() override {
    WriteCrashingPtxas("popc.b32");
    Write("count.ptx",
          PtxKernel("ld.global.u32 %r0, [%in]; popc.b32 %r0, %r0; st.global.u32 [%out], %r0;"));
    Write("plain.ws", CaseText("var x: u32\nload x, in[0]\nnot.b32 x, x\nstore out[0], x", "0f"));
  }
};

TEST_F(Corpus, TellsKnownFailuresFixesAndRegressionsApart) {
  Shell(
      "warpsmith corpus add count.ptx --on cpu --toolchain ./ptxas --arg zeros:4 --arg "
      "hex:07000000");
  EXPECT_THAT(Shell("cat seeds/count.ptx"),
              HasSubstr("// expected: 03000000\n// expected: unchanged\n"));
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas"),
              HasSubstr("1 known failure"));
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --accept"), HasSubstr("1 newly fixed"));
  EXPECT_THAT(Shell("cat seeds/count.ptx"), HasSubstr("// passes: "));
  Shell("warpsmith corpus run seeds --on cpu --toolchain ./ptxas --junit out.xml", 1);
  EXPECT_THAT(Shell("cat out.xml"), HasSubstr("<failure message=\"regression: ptxas crash"));
  Shell("sed -i s/03000000/04000000/ seeds/count.ptx");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu", 1), HasSubstr("not the entry's answer"));
}

TEST_F(Corpus, AFailureOfAnotherKindIsARegressionUntilItIsAccepted) {
  Shell("warpsmith corpus add count.ptx --on cpu --arg zeros:4 --arg hex:07000000");
  Shell("sed -i '1a // verdict: ptxas hang\\n// fails: 12.4..' seeds/count.ptx");
  Shell("warpsmith corpus run --on cpu --toolchain ./ptxas --accept", 1);
  EXPECT_THAT(Shell("cat seeds/count.ptx"), HasSubstr(" as ptxas crash\n"));
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas"),
              HasSubstr("1 known failure"));
}

TEST_F(Corpus, ACrashWithAnotherMessageIsARegression) {
  Shell("warpsmith corpus add count.ptx --on cpu --toolchain ./ptxas --arg zeros:4 --arg zeros:4");
  Shell("sed -i s/SEGV/ABRT/ ptxas");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas", 1), HasSubstr("SIGABRT"));
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --junit seeds/count.ptx", 2),
              HasSubstr("would overwrite"));
}

TEST_F(Corpus, ARefusalIsARegressionUnlessTheToolchainIsOlderThanAllThatWereTried) {
  Shell("warpsmith corpus add plain.ws --on cpu --build ptx");
  Shell(R"(sed -i 's/popc.b32/not.b32/; s/kill -SEGV $\$/exit 1/' ptxas)");
  Shell("sed -i '1a // passes: 12.4' seeds/plain.ws");
  Shell("warpsmith corpus run --on cpu --toolchain ./ptxas", 1);
  Shell("sed -i 's/passes: 12.4/passes: 99.0/' seeds/plain.ws");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas", 3),
              HasSubstr("1 skipped"));
}

TEST_F(Corpus, AKernelThatPassesKeepsItsOwnBuild) {
  Shell("sed '1a build ptx sm_90a -O2' plain.ws >own.ws");
  EXPECT_THAT(Shell("warpsmith corpus add own.ws --on cpu && cat seeds/own.ws"),
              HasSubstr("// build: ptx sm_90a -O2\n// expected: f0ffffff"));
}

TEST_F(Corpus, AToolchainWithNoFrontEndSkipsCuda) {
  Write("seven.cu", "extern \"C\" __global__ void k(int* out) { *out = 7; }");
  Shell("warpsmith corpus add seven.cu --on cpu --arg zeros:4 --build -O3");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --toolchain ./ptxas", 3),
              HasSubstr("\n1 skipped\n"));
}

TEST_F(Corpus, WrongCodeThatTheInterpreterNeverShowedIsNeitherPassedNorFixed) {
  Shell("warpsmith corpus add plain.ws --on cpu -o 'my seeds'");
  Shell("sed -i '1a // verdict: ptxas wrong code\\n// fails: 12.4..' 'my seeds/plain.ws'");
  // As an editor on another system may save it.
  Shell("sed -i '1s/^/\\xef\\xbb\\xbf/; 2,$s/^/  /; s/$/\\r/' 'my seeds/plain.ws'");
  EXPECT_THAT(Shell("warpsmith corpus run 'my seeds' --on cpu --junit out.xml", 3),
              HasSubstr("\n1 skipped\n"));
  EXPECT_THAT(Shell("cat out.xml"), HasSubstr("failures=\"0\" errors=\"0\" skipped=\"1\""));
}

TEST_F(Corpus, ResultsAreRecordedByTargetAndLeaveThoseOfHardware) {
  // At -O3, and only for Blackwell, it drops the `not`.
  Write("ptxas", Cat("#!/bin/sh\ncase \"$*\" in *-O0*) ;; *sm_100a*) sed -i s/not.b32/mov.b32/ "
                     "\"$1\";; esac\nexec ",
                     ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
  Shell("warpsmith corpus add plain.ws --on cpu --build ptx");
  Shell("sed -i '1a // verdict: ptxas wrong code\\n// passes: 12.4..' seeds/plain.ws");
  const std::string run = "warpsmith corpus run --on cpu --toolchain ./ptxas --arch sm_100a";
  EXPECT_THAT(Shell(run + " --arch sm_90a --accept"),
              HasSubstr("\n1 pass, 1 known failure, 0 skipped\n"));
  EXPECT_THAT(
      Shell("cat seeds/plain.ws"),
      ::testing::AllOf(HasSubstr("entry: 2\n"), HasSubstr("// passes: 12.4..\n"),
                       HasSubstr("// passes on sm_90a by interpreter: " + toolchain_.version),
                       HasSubstr("// fails on sm_100a by interpreter: " + toolchain_.version)));
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --arch sm_100a --accept"),
              HasSubstr("1 newly fixed"));
  EXPECT_THAT(Shell("cat seeds/plain.ws"),
              HasSubstr("// passes on sm_90a sm_100a by interpreter: "));
  EXPECT_THAT(Shell(run, 1), HasSubstr("ptxas wrong code"));
}

TEST_F(Corpus, ATargetThatLacksAnEntrysOpsSkipsIt) {
  Write("pair.ws", CaseText("var x: u32\nload x, in[0]\nadd.s16x2 x, x, x\nstore out[0], x"));
  Shell("warpsmith corpus add pair.ws --on cpu --build ptx");
  EXPECT_THAT(Shell("warpsmith corpus run --on cpu --arch sm_80", 3), HasSubstr("\n1 skipped\n"));
}

TEST_F(Corpus, BadEntriesAreNamedAndNothingIsOverwritten) {
  Shell("warpsmith corpus add plain.ws --on cpu");
  EXPECT_THAT(Shell("warpsmith corpus add plain.ws --on cpu --title other --name plain", 2),
              HasSubstr("is there already"));
  for (const auto& [edit, error] : {std::pair("1s/1/9/", "format version"),
                                    {"1d", "does not start with"},
                                    {"2s/title/tilte/", "line 2"},
                                    {"1a // passes on hopper: 13.0", "unknown architecture"},
                                    {"1a // option: -ccbin=x", "starts with -D or -I"}}) {
    EXPECT_THAT(
        Shell(Cat("sed '", edit, "' seeds/plain.ws > bad.ws; warpsmith corpus run bad.ws --on cpu"),
              2),
        HasSubstr(error));
  }
}

}  // namespace
}  // namespace warpsmith::fuzz
