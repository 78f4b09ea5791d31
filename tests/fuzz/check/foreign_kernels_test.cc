// Kernels and toolchains of the user's own, through the binary.

#include <nlohmann/json.hpp>

#include "runtime/device/gpu.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class ForeignKernels : public CommandLine {
 protected:
  nlohmann::json Report(const std::string& arguments, int status = 0) {
    return nlohmann::json::parse(
        Shell(Cat("warpsmith ", arguments, " --json 2>/dev/null"), status));
  }

  void ExpectSamplesPass(const std::string& flags) {
    const std::vector<Path> samples = EntriesOf(Path(WARPSMITH_TEST_DATA) / "foreign");
    ASSERT_FALSE(samples.empty());
    for (const Path& sample : samples) {
      const nlohmann::json report = Report(Cat("check ", ShellWord(sample.string()), flags));
      EXPECT_EQ(report["verdict"], "pass") << sample;
      EXPECT_GT(report["checked_bit_share"], 0.9) << sample;
    }
  }
};

TEST_F(ForeignKernels, NeedNoLaunchFlags) {
  ExpectSamplesPass(" --on cpu --build -O3 --toolchain $CUDA_HOME");
}
TEST_F(ForeignKernels, ClangCanBeTheFrontEnd) {
  ExpectSamplesPass(" --on cpu --build -O3 --toolchain clang++-19");
}

TEST_F(ForeignKernels, OnGpuTheyGiveWhatTheEmulatorSays) {
  if (const auto gpu = runtime::Gpu::Open(WarpsmithBinary(), absl::Seconds(1));
      !gpu.ok() || !(*gpu)->Runs({}))
    GTEST_SKIP() << "no GPU that runs sm_90a";
  ExpectSamplesPass(" --on gpu");
}

TEST_F(ForeignKernels, AWholeProgramGoesToNvcc) {
  if (!IsFile(toolchain_.ptxas.parent_path() / "nvcc")) GTEST_SKIP() << "the toolchain has no nvcc";
  Write("k.cu",
        "#include <cstdint>\n__global__ void k(std::uint8_t* out) { *out = 7; }\nint main() { "
        "k<<<1, 1>>>(nullptr); }\n");
  EXPECT_EQ(Shell("warpsmith run k.cu --on cpu --arg zeros:1 2>/dev/null"), "07\n");
}

TEST_F(ForeignKernels, ThePrintedLaunchGivesTheSameResult) {
  const std::string run =
      Cat("warpsmith run --on cpu ", ShellWord(Cat(WARPSMITH_TEST_DATA, "/foreign/transpose.cu")));
  const std::string guessed = Shell(run + " 2> notes");
  EXPECT_EQ(guessed, Shell(run + " $(sed -n 's/^launch: //p' notes)"));
}

TEST_F(ForeignKernels, UndefinedBehaviourExits3WithOrWithoutALaunch) {
  for (const auto& [body, cause] :
       {std::pair("__shared__ int s[64]; out[threadIdx.x] = s[threadIdx.x % 64];", "never written"),
        {"out[int(threadIdx.x) - 1] = 1;", "outside"},
        {"out[0] = threadIdx.x;", "a race"}}) {
    Write("k.cu", Cat("__global__ void k(int* out) { ", body, " }"));
    EXPECT_THAT(Shell("warpsmith check k.cu --on cpu", 3), HasSubstr(cause));
    EXPECT_THAT(Shell("warpsmith check k.cu --on cpu --block 32 --arg zeros:128", 3),
                HasSubstr(cause));
  }
}

TEST_F(ForeignKernels, AShareOfCheckedBitsIsGivenOnlyIfSomethingIsStored) {
  Write("k.cu", "__global__ void k(int* out, int x) { if (x != 0) *out = x; }");
  const std::string check = "warpsmith check k.cu --on cpu --build -O3 --arg zeros:4 --arg u32:";
  EXPECT_THAT(Shell(check + "1"), HasSubstr("checked: 100.0%"));
  EXPECT_THAT(Shell(check + "0; true"),
              ::testing::AllOf(HasSubstr("verdict: "), Not(HasSubstr("of the bits"))));
}

TEST_F(ForeignKernels, AFileThatIsNoKernelGetsItsLine) {
  Write("empty.ptx", " \n");
  Write("binary.ptx", std::string(".version 8.4\n\0x", 15));
  Write("prose.ptx", "\n\nhello");
  Write("launch.ptx", "\n// launch: --arg file:/etc/passwd\n" + PtxKernel(""));
  EXPECT_THAT(Shell("warpsmith check empty.ptx --on cpu", 2),
              HasSubstr("line 1: the file is empty"));
  EXPECT_THAT(Shell("warpsmith check binary.ptx --on cpu", 2),
              HasSubstr("line 2: this is a binary"));
  EXPECT_THAT(Shell("warpsmith check prose.ptx --on cpu", 2),
              HasSubstr("line 3: expected .version"));
  EXPECT_THAT(Shell("warpsmith check launch.ptx --on cpu", 2),
              HasSubstr("line 2: file: works only"));
  EXPECT_THAT(Shell("truncate -s 1G huge.ptx; warpsmith check huge.ptx --on cpu", 2),
              HasSubstr("limit of 64 MiB"));
}

TEST_F(ForeignKernels, CheckSetsToolchainsSideBySide) {
  WriteCrashingPtxas("popc");
  std::string ptx =
      PtxKernel("ld.global.b32 %r0, [%in]; popc.b32 %r0, %r0; st.global.b32 [%out], %r0;");
  Write("k.ptx", ptx.replace(ptx.find("8.4"), 3, "99.0"));
  const std::string output =
      Shell("warpsmith check k.ptx --on cpu --toolchain $CUDA_HOME --toolchain ./ptxas", 1);
  EXPECT_THAT(output, HasSubstr("changed .version 99.0 to"));
  EXPECT_THAT(output, ::testing::ContainsRegex("ptx sm_90a -O1 +pass +ptxas crash"));
  EXPECT_THAT(output, HasSubstr("stage at fault: ptxas"));
}

TEST_F(ForeignKernels, CudaThatPtxasFailsOnIsReducedAsPtx) {
  WriteCrashingPtxas("shfl");
  Shell(Cat("mkdir -p kit/bin kit/lib; mv ptxas kit/bin; ln -s ",
            ShellWord(toolchain_.nvrtc.parent_path().string()), "/libnvrtc* kit/lib; ln -s ",
            ShellWord(toolchain_.headers[0].string()), " kit/include"));
  const nlohmann::json report =
      Report(Cat("reduce --on cpu --toolchain kit --build -O3 -o small.ptx ",
                 ShellWord(Cat(WARPSMITH_TEST_DATA, "/foreign/quantise.cu"))));
  EXPECT_LE(report["instructions"], 3);
  EXPECT_EQ(Report("check small.ptx --on cpu --toolchain kit --build -O3", 1)["verdict"],
            "ptxas crash");
}

TEST_F(ForeignKernels, AFaultOfACommandIsFoundAndItsSourceShrunk) {
  Write("cc", Cat("#!/bin/sh\nin=$1 out=$2; shift 2\nwarpsmith nvrtc-worker ",
                  ShellWord(toolchain_.nvrtc.string()),
                  " $in $out \"$@\" || exit\ncase \" $* \" in *' -G '*) ;; *) sed -i s/popc/clz/ "
                  "$out; esac\n"));
  Write("my k.cu",
        "__device__ int unused(int x) { return x; }\n__global__ void k(int* out, int x) {\nout[1] "
        "= x * 5;\nout[0] = __popc(x);\n}\n");
  const std::string flags = " --on cpu --build -O3 --toolchain 'cmd:./cc {in} {out} {options}'";
  // C-Vise would go on for minutes, so it is stopped once its smallest case lacks the function.
  Shell(Cat("chmod +x cc; mkdir tmp; TMPDIR=$PWD/tmp warpsmith reduce 'my k.cu' -o small.cu", flags,
            R"sh( &
      until best=$(ls -v tmp/*/*/kept/cu* 2>/dev/null | head -1)
        grep -qs popc "$best" && ! grep -q unused "$best"
      do kill -0 $! || exit; sleep 0.1; done
      kill $!; wait $!)sh"));
  EXPECT_THAT(Shell("cat small.cu"), Not(HasSubstr("unused")));
  EXPECT_EQ(Report("check small.cu" + flags, 1)["verdict"], "front end wrong code");

  Write("cvise", "#!/bin/sh\n[ $1 = --version ] || exec sleep 1000\n");
  Shell("chmod +x cvise; PATH=$PWD:$PATH warpsmith reduce 'my k.cu' -o same.cu --duration 0.5s" +
        flags);
  EXPECT_THAT(Shell("cat same.cu"), HasSubstr("unused")) << "--duration ends a C-Vise that sleeps";
}

TEST_F(ForeignKernels, ToolchainAddLeavesAWholeToolchainOrNothing) {
  Write("micromamba",
        "#!/bin/sh\nfor word; do [ \"$last\" = --prefix ] && to=$word; last=$word; done\nmkdir -p "
        "$to/bin\n"
        "case $* in *=12.8*) echo 'no such package'; exit 1; esac\nprintf '#!/bin/sh\\necho "
        "release 12.9, V12.9.41' > $to/bin/ptxas; chmod +x $to/bin/ptxas\n");
  const std::string add =
      "chmod +x micromamba; PATH=$PWD:$PATH warpsmith toolchain add --with micromamba ";
  EXPECT_THAT(Shell(add + "12.8", 2), HasSubstr("no such package"));
  Shell(add + "12.9");
  EXPECT_EQ(Shell("ls -A cache/warpsmith/toolchains"), "12.9.41\n");
  EXPECT_THAT(Shell("warpsmith toolchain list"), HasSubstr("12.9.41      PTX 8.8  ptxas"));
}

TEST_F(ForeignKernels, ACampaignDealsItsBatchesToEachToolchain) {
  WriteIdlePtxas("", "calm");
  WriteIdlePtxas(kCrashOnSwitch);
  const nlohmann::json status = Report(
      "fuzz --on cpu --seed 1 --cases 128 --route ptx --features branches --build=-O0 "
      "--toolchain ./calm --toolchain ./ptxas");
  EXPECT_EQ(status["toolchains"][toolchain_.version], 64);
  EXPECT_EQ(status["options"]["-O0"], 128);
  ASSERT_EQ(status["entries"].size(), 1);
  EXPECT_EQ(status["entries"][0]["toolchain"], toolchain_.version + "#2");
}

}  // namespace
}  // namespace warpsmith::fuzz
