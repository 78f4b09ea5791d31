// The binary, as a user runs it.

#include "tests/testing/command_line.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

TEST_F(CommandLine, RunPrintsEachBufferHoweverTheFileWasSaved) {
  const std::string ptx = PtxKernel(
      "ld.global.b16 %h0, [%in]; neg.f16x2 %r0, %r1; neg.f16 %h0, %h0; st.global.b16 [%out+2], "
      "%h0;");
  Write("clean.ptx", ptx + '\0');
  Write("my kernel.PTX",
        "\xef\xbb\xbf" + absl::StrReplaceAll(ptx, {{"\n", " // caf\xc3\xa9\r\n  "}}));
  EXPECT_EQ(Shell("warpsmith run clean.ptx --on cpu --arg zeros:4 --arg hex:003c"),
            "000000bc\n003c\n");
  EXPECT_EQ(Shell("warpsmith run --on cpu --arg zeros:4 --arg hex:007e 'my kernel.PTX'"),
            "0000????\n007e\n");
  EXPECT_THAT(Shell("warpsmith check 'my kernel.PTX' --on cpu --arg zeros:4 --arg hex:007e"),
              HasSubstr("verdict: pass"));
}

TEST_F(CommandLine, EveryHelpHasAnExample) {
  std::vector<std::string> commands = {"warpsmith"};
  for (size_t i = 0; i < commands.size(); ++i) {
    const std::string command = commands[i];
    const std::string help = Shell(command + " --help");
    EXPECT_THAT(help, HasSubstr("Example: " + command));
    const size_t list = help.find("Subcommands:");
    if (list == std::string::npos) continue;
    for (const std::string& line : Split(help.substr(list), '\n')) {
      if (line.size() > 2 && line.starts_with("  ") && line[2] != ' ')
        commands.push_back(Cat(command, " ", line.substr(2, line.find(' ', 2) - 2)));
    }
  }
  EXPECT_THAT(commands, ::testing::Contains("warpsmith corpus run"));
  EXPECT_THAT(Shell("warpsmith", 2), HasSubstr("Example: "));
}

TEST_F(CommandLine, RunAndCheckTakeCuda) {
  Write("scale.h", "constexpr int kScale = SCALE;\n");
  Write("k.cu",
        "#include \"scale.h\"\n__global__ void scale(int* out, int x) { out[threadIdx.x] = x * "
        "kScale + threadIdx.x; }\n");
  const std::string flags =
      " k.cu --on cpu -DSCALE=3 --kernel scale --block 2 --arg zeros:8 --arg s32:2";
  EXPECT_EQ(Shell("warpsmith run" + flags), "0600000007000000\n");
  EXPECT_THAT(Shell("warpsmith check" + flags), HasSubstr("verdict: pass"));
}

TEST_F(CommandLine, AGeneratedKernelChecks) {
  const auto report =
      nlohmann::json::parse(Shell("warpsmith gen --seed 2 --features tma,casts > a.ws && warpsmith "
                                  "check a.ws --on cpu --json 2>/dev/null"));
  EXPECT_EQ(report["verdict"], "pass");
  EXPECT_GE(report["builds"].size(), 11);
  EXPECT_THAT(Shell("warpsmith gen --seed 1 --features tma --emit ptx"),
              HasSubstr("cp.async.bulk.tensor."));
  EXPECT_THAT(Shell("warpsmith reduce a.ws --on cpu -o b.ws", 2), HasSubstr("nothing to reduce"));
}

TEST_F(CommandLine, ACrashingPtxasIsFoundReducedAndReplayed) {
  WriteIdlePtxas(kCrashOnSwitch);
  const std::string flags = " --on cpu --toolchain ./ptxas";
  EXPECT_THAT(
      Shell("warpsmith fuzz --route ptx --seed 1 --cases 96 --features branches --fail-on-new "
            "--arch sm_90a --out 'a b'" +
                flags,
            1),
      HasSubstr("ptxas, any level: brx.idx crashes it"));
  Shell("warpsmith fuzz --cases 96 --fail-on-new --out 'a b'" + flags);
  const auto status = nlohmann::json::parse(Shell("warpsmith status 'a b' --json"));
  EXPECT_EQ(status["cases"], 96);
  EXPECT_EQ(status["findings"], 1);
  EXPECT_EQ(status["disputed"], 0);
  EXPECT_GT(status["failing_cases"], 0);
  EXPECT_GT(status["seconds"], 0);
  EXPECT_THAT(Shell("cp 'a b'/findings/*/* .; warpsmith check case.ws" + flags, 1),
              HasSubstr("verdict: ptxas crash"));
  EXPECT_THAT(Shell("warpsmith check kernel.ptx $(cat inputs.txt)" + flags, 1),
              HasSubstr("verdict: ptxas crash"));
  Shell("warpsmith reduce original.ws -o again.ws" + flags + " && cmp again.ws case.ws");
  EXPECT_THAT(Shell("warpsmith fuzz --seed 2 --out 'a b'" + flags, 2),
              HasSubstr("has seed '1', not '2'"));
}

TEST_F(CommandLine, ASignalEndsACampaignWithASummary) {
  EXPECT_THAT(Shell("warpsmith fuzz --on cpu --route ptx --out c --duration 5m & "
                    "until warpsmith status c --json 2>/dev/null | grep -q '^  .cases.: [1-9]'; do "
                    "kill -0 $! || exit; sleep 0.1; done; kill $!; wait $!"),
              HasSubstr("verdicts:"));
}

TEST_F(CommandLine, BadInputExits2AndAKernelThatCannotBeJudged3) {
  Write("undefined.ptx", PtxKernel("st.global.b32 [%out], %r0;"));
  Write("typo.ptx", PtxKernel("mvo.b32 %r0, 1;"));
  Write("beyond.ptx", PtxKernel("vshl.u32.u32.u32.sat.wrap %r0, %r1, %r1;"));
  const std::string flags = " --on cpu --arg zeros:4 --arg zeros:4";
  EXPECT_THAT(Shell("warpsmith check undefined.ptx" + flags, 3),
              HasSubstr("undefined.ptx: line 10: a value that was never written"));
  EXPECT_THAT(Shell("warpsmith run beyond.ptx" + flags, 3),
              HasSubstr("line 10: the emulator lacks"));
  EXPECT_THAT(Shell("warpsmith run typo.ptx" + flags, 2), HasSubstr("ptxas refuses it"));
  EXPECT_THAT(Shell("warpsmith run undefined.ptx --on cpu --arg u32:1 --arg zeros:4", 2),
              HasSubstr("passes 4 bytes"));
  EXPECT_THAT(Shell("warpsmith run missing.ws", 2), HasSubstr("No such file"));
  EXPECT_THAT(Shell("warpsmith fuzz --duration soon", 2), HasSubstr("90s, 5m or 8h"));
  EXPECT_THAT(Shell("warpsmith gen --seed 1 --features warp", 2),
              HasSubstr("unknown feature 'warp'"));
  EXPECT_THAT(Shell("warpsmith status .", 2), HasSubstr("not a campaign's folder"));
  Shell("warpsmith gen --seed -1", 2);
  Shell("warpsmith", 2);
}

TEST_F(CommandLine, EvalAnswersEachLineAndNamesABadOne) {
  Write("lines",
        "\xef\xbb\xbf  cvt.rn.satfinite.e4m3x2.f32 0x3f800000, 2.0\r\n\r\ncvt.rn.f16.f32 0x1 "
        "0x2\ncvt.f32.f16 0x7e00 # a NaN");
  EXPECT_EQ(Shell("warpsmith eval < lines 2> errors", 2),
            "0x3840  f32 1, f32 2 -> e4m3 (1, 2); no bit is open\nerror\n"
            "0x7fffffff  f16 NaN -> f32 NaN; bits 0x807fffff are open: a NaN's sign and payload\n");
  EXPECT_EQ(Shell("cat errors"), "warpsmith: line 3: cvt.rn.f16.f32 takes 1 operands, not 2\n");
  EXPECT_THAT(Shell("echo cvt.f32.f16 0x10000 | warpsmith eval", 2),
              HasSubstr("line 1: 0x10000 does not fit f16"));
}

TEST_F(CommandLine, SweepTakesAPatternAndSpellings) {
  const auto report =
      nlohmann::json::parse(Shell("warpsmith sweep satfinite.e2m1x2 --arch sm_120a --spelling "
                                  "ptx,header --on cpu --json 2>/dev/null"));
  EXPECT_EQ(report["spellings"][0]["forms"], 2);
  EXPECT_EQ(report["spellings"][1]["name"], "header");
  EXPECT_TRUE(report["mismatches"].empty());
  EXPECT_THAT(Shell("warpsmith sweep nothing --on cpu", 2), HasSubstr("matches 'nothing'"));
}

TEST_F(CommandLine, DoctorTriesBothRoutes) {
  EXPECT_THAT(Shell("warpsmith doctor --on cpu"),
              HasSubstr("cuda route  works\nptx route   works"));
  Shell("warpsmith doctor --on cpu --toolchain /no/such", 2);
}

}  // namespace
}  // namespace warpsmith::fuzz
