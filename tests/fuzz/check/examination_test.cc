// `check` passes only what it has compared, and blames only what it can show.

#include <nlohmann/json.hpp>

#include "runtime/device/gpu.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

using ::testing::AllOf;

class Check : public CommandLine {
 protected:
  static constexpr const char* kPlanted = " --toolchain 'cmd:./cc {in} {out} {options}'";
  static constexpr const char* kOneBuild = "warpsmith check k.cu --on cpu --build 'sm_90a -O3'";

  // NVRTC, and then a sed script on the PTX of the builds whose options match `when`.
  void PlantInFrontEnd(const std::string& script,
                       const std::string& when = "! echo \"$*\" | grep -qw -- -G") {
    Write("cc", Cat("#!/bin/sh\nin=$1 out=$2; shift 2\necho \"$*\" >> ",
                    ShellWord((folder_.path() / "options").string()), "\nwarpsmith nvrtc-worker ",
                    ShellWord(toolchain_.nvrtc.string()), " $in $out \"$@\" || exit\nif ", when,
                    "; then sed -i ", ShellWord(script), " $out; fi\n"));
    Shell("chmod +x cc");
  }
};

struct OutputSample {
  const char* name;
  const char* kernel;  // Its one xor reaches only that output.
  const char* shown;
};

constexpr auto kOutputSamples = std::to_array<OutputSample>({
    {"Buffer",
     "__global__ void k(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] ^ 5; }",
     "buffer 1"},
    {"Variable",
     "__device__ int sums[256];\n__global__ void k(const int* in, int* out) { out[threadIdx.x] = "
     "1; sums[threadIdx.x] = in[threadIdx.x] ^ 5; }",
     "variable sums"},
    {"Printed",
     "__global__ void k(const int* in, int* out) { out[threadIdx.x] = 1; printf(\"%d: %d\\n\", "
     "threadIdx.x, in[threadIdx.x] ^ 5); }",
     "the printed text"},
    {"PrintedInOneLine",
     "__global__ void k(const int* in) { printf(\"%d \", in[threadIdx.x] ^ 5); }",
     "the printed text"},
    {"Padded",
     "struct S { char c; int v; };\n__global__ void k(const S* in, S* out) { S s = "
     "in[threadIdx.x]; s.v ^= 5; out[threadIdx.x] = s; }",
     "buffer 1"},
    {"Fused",
     "__global__ void k(const float* a, const int* b, float* out) { int i = threadIdx.x; out[i] = "
     "a[i] * a[i] + float(b[i] ^ 5); }",
     "buffer 2"},
    {"Pointer",
     "__global__ void k(char* base, char** out) { out[threadIdx.x] = base + (threadIdx.x % 8 ^ 5); "
     "}",
     "buffer "},
    {"Atomic",
     "__global__ void k(const int* in, int* out) { atomicAdd(out, in[threadIdx.x] ^ 5); }",
     "buffer 1"},
});

class EachOutput : public Check, public ::testing::WithParamInterface<OutputSample> {
 protected:
  EachOutput() { Write("k.cu", GetParam().kernel); }
};

TEST_P(EachOutput, ShowsAFaultOfTheOptimiser) {
  Shell(kOneBuild);
  PlantInFrontEnd("s/xor\\.b/or.b/");
  EXPECT_THAT(Shell(Cat(kOneBuild, kPlanted), 1),
              AllOf(HasSubstr("verdict: front end wrong code"), HasSubstr(GetParam().shown)));
}

TEST_P(EachOutput, ShowsAFaultOfEveryLevelAsADispute) {
  PlantInFrontEnd("s/xor\\.b/or.b/", "true");
  EXPECT_THAT(Shell(Cat(kOneBuild, kPlanted), 3),
              AllOf(HasSubstr("verdict: disputed"),
                    HasSubstr("cmd-cc disagrees with NVIDIA's own front end")));
}

TEST_P(EachOutput, OnGpuShowsAFaultOfPtxas) {
  if (const auto gpu = runtime::Gpu::Open(WarpsmithBinary(), absl::Seconds(1));
      !gpu.ok() || !(*gpu)->Runs({}))
    GTEST_SKIP() << "no GPU that runs sm_90a";
  Shell(Cat("mkdir -p kit/bin kit/lib; ln -s ", ShellWord(toolchain_.nvrtc.parent_path().string()),
            "/libnvrtc* kit/lib; ln -s ", ShellWord(toolchain_.headers[0].string()),
            " kit/include"));
  const std::string check =
      "chmod +x kit/bin/ptxas; warpsmith check k.cu --on gpu --arch sm_90a --toolchain kit";
  for (const char* levels : {"*-O3*", "*kernel.ptx*"}) {
    Write("kit/bin/ptxas", Cat("#!/bin/sh\ncase \"$*\" in ", levels,
                               ") sed -i 's/xor\\.b/or.b/' kernel.ptx; esac\nexec ",
                               ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
    // With a fault in every level, only another spelling of the PTX can show who is right.
    EXPECT_THAT(Shell(check + "; echo status $?"),
                ::testing::ContainsRegex(levels[1] == '-' ? "verdict: ptxas wrong code.*status 1"
                                                          : "status [13]"));
  }
  Shell("warpsmith check k.cu --on gpu");
}

INSTANTIATE_TEST_SUITE_P(Check, EachOutput, ::testing::ValuesIn(kOutputSamples),
                         [](const auto& sample) { return sample.param.name; });

TEST_F(Check, ExpectSaysWhichToolchainIsWrongInAnyOrder) {
  Write(
      "k.cu",
      "// launch: --arg zeros:4 --arg u32:6\n__global__ void k(int* out, int x) { *out = x ^ 5; }");
  PlantInFrontEnd("s/xor\\.b/or.b/", "true");
  const std::string stock = " --toolchain $CUDA_HOME";
  for (const std::string& both : {stock + kPlanted, kPlanted + stock}) {
    EXPECT_THAT(Shell(kOneBuild + both, 3),
                HasSubstr("cmd-cc disagrees with " + toolchain_.version));
    EXPECT_THAT(Shell(Cat(kOneBuild, both, " --expect 0=hex:03000000"), 1),
                HasSubstr("first in: cmd-cc"));
    EXPECT_THAT(Shell(Cat(kOneBuild, both, " --expect 0=hex:07000000"), 1),
                HasSubstr("first in: " + toolchain_.version));
  }
  Shell(Cat(kOneBuild, " --expect 0=hex:03000000"));
}

TEST_F(Check, WithExpectAnUndefinedPtxIsTheFrontEndsFault) {
  Write("k.cu", "// launch: --arg zeros:8\n__global__ void k(int* out) { out[1] = 1; }");
  PlantInFrontEnd("s/+4]/+8]/", "true");
  EXPECT_THAT(Shell(Cat(kOneBuild, kPlanted), 3), HasSubstr("outside any buffer"));
  EXPECT_THAT(Shell(Cat(kOneBuild, kPlanted, " --expect 0=hex:0000000001000000"), 1),
              HasSubstr("front end wrong code"));
}

TEST_F(Check, ExpectMustFitTheLaunchAndThePtx) {
  Write("k.ptx", PtxKernel("st.global.b32 [%out], 7;"));
  const std::string check =
      "warpsmith check k.ptx --on cpu --build -O3 --arg zeros:4 --arg u64:0 --expect ";
  EXPECT_THAT(Shell(check + "0=hex:08000000", 3), HasSubstr("the PTX itself means something else"));
  EXPECT_THAT(Shell(check + "0=hex:07", 2), HasSubstr("it has 1 bytes, and that buffer has 4"));
  EXPECT_THAT(Shell(check + "1=hex:07", 2), HasSubstr("is no buffer"));
  EXPECT_THAT(Shell("warpsmith check k.ptx --on cpu --expect 0=zeros:4", 2),
              HasSubstr("needs a launch"));
}

TEST_F(Check, NothingRunOrComparedIsNoPass) {
  Write("k.ptx", PtxKernel("st.global.b32 [%out], 7;"));
  EXPECT_THAT(Shell("WARPSMITH_NVDISASM= warpsmith check k.ptx --on cpu --build -O3", 3),
              HasSubstr("verdict: compiled only"));
  for (const auto& [body, why] :
       {std::pair("", "the kernel wrote nothing"),
        {"*out = clock();", "nothing of buffer 0 was compared"},
        {"*out = 1; *other = clock();", "nothing of buffer 1 was compared"}}) {
    Write("k.cu", Cat("__global__ void k(int* out, int* other) {", body, "}"));
    EXPECT_THAT(Shell(Cat(kOneBuild, " --arg zeros:4 --arg zeros:4"), 3), HasSubstr(why));
  }
  Write("k.cu", "__global__ void k(int* out) { *out = 1; }");
  EXPECT_THAT(Shell("WARPSMITH_NVDISASM= warpsmith check k.cu --on cpu --build 'sm_90a -G'", 3),
              HasSubstr("no other build"));
}

TEST_F(Check, ABuildOrToolchainThatWasNotJudgedSpoilsAPass) {
  Write("k.cu", "__global__ void k(int* out, int x) { *out = x ^ 5; }");
  PlantInFrontEnd("s/xor\\.b32/vshl.u32.u32.u32.sat.wrap/");
  EXPECT_THAT(
      Shell(Cat("WARPSMITH_NVDISASM= warpsmith check k.cu --on cpu --arch sm_90a", kPlanted), 3),
      HasSubstr("the emulator lacks"));
  Write("k.ptx", PtxKernel("st.global.b32 [%out], 7;"));
  WriteIdlePtxas(Cat("case \"$*\" in *-O1*) ;; *) exec ", ShellWord(toolchain_.ptxas.string()),
                     " \"$@\"; esac"));
  EXPECT_THAT(Shell("warpsmith check k.ptx --on cpu --toolchain ./ptxas", 3),
              ::testing::AllOf(::testing::ContainsRegex("-O3 +pass"), HasSubstr("cannot load")));
  Shell(Cat(kOneBuild, " --toolchain $CUDA_HOME --toolchain 'cmd:false {in} {out}'"), 3);
  Shell(Cat(kOneBuild, " --toolchain 'cmd:false {in} {out}' --toolchain $CUDA_HOME"), 3);
}

TEST_F(Check, TriesOneTargetOfEachFamily) {
  Write("k.cu", "__global__ void k(int* out, int x) { *out = x ^ 5; }");
  const std::string check = Cat("warpsmith check k.cu --on cpu --build -O3", kPlanted);
  for (const char* target : {"80", "100a", "120a"}) {
    PlantInFrontEnd("s/xor\\.b/or.b/",
                    Cat("[ \"$*\" = '-arch=compute_", target, " --fmad=true' ]"));
    EXPECT_THAT(Shell(check, 1), HasSubstr(Cat("first in: cmd-cc, cuda sm_", target)));
  }
  Shell(check + " --arch sm_90a");
  Write("k.cu",
        "#if __CUDA_ARCH__ != 1000\n#error\n#endif\n__global__ void k(int* out) { *out = 1; }");
  EXPECT_THAT(Shell("warpsmith check k.cu --on cpu --build -O3"),
              HasSubstr("cuda sm_100a -O3  pass"));
}

TEST_F(Check, AFrontEndThatKnowsOnlyPlainHopperIsStillCompared) {
  Write("k.cu", "__global__ void k(int* out, int x) { *out = x ^ 5; }");
  PlantInFrontEnd("s/xor\\.b/or.b/", "case \"$*\" in *compute_90\\ *) ;; *) exit 1; esac");
  EXPECT_THAT(
      Shell(Cat("warpsmith check k.cu --on cpu --build -O3 --toolchain $CUDA_HOME", kPlanted), 3),
      HasSubstr(Cat("cmd-cc disagrees with ", toolchain_.version, " for sm_90 ")));
}

TEST_F(Check, UsesTheCompilersOwnFmadUnlessABuildWasStored) {
  Write("ptxas", Cat("#!/bin/sh\ncase \"$*\" in *fmad=true*) grep -qs popc kernel.ptx && kill "
                     "-SEGV $$; esac\nexec ",
                     ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
  const std::string ptx = PtxKernel("popc.b32 %r0, 7; st.global.b32 [%out], %r0;");
  Write("k.ptx", ptx);
  const std::string flags = " --on cpu --toolchain ./ptxas";
  Shell("chmod +x ptxas; warpsmith check k.ptx --build -O3" + flags, 1);
  Shell("warpsmith check k.ptx --build '-O3 --fmad=false'" + flags);
  Write(
      "old.ptx",
      "// warpsmith corpus entry: 1\n// build: ptx sm_90a -O3\n// verdict: ptxas crash\n// passes: "
      "12.4..\n"
      "// expected: 03000000\n// expected: unchanged\n\n// launch: --arg zeros:4 --arg zeros:4\n" +
          ptx);
  EXPECT_THAT(Shell("warpsmith corpus run old.ptx" + flags), HasSubstr("1 pass"));
  Shell("warpsmith corpus add k.ptx --corpus new" + flags);
  EXPECT_THAT(Shell("warpsmith corpus run new" + flags), HasSubstr("1 known failure"));
}

TEST_F(Check, AnEntryKeepsItsAnswerWhenPaddingInItBecomesOpen) {
  // The hash is of all that the -G build leaves in the second buffer.
  const std::string kernel =
      "// launch: --block 512 --arg zeros:4096 --arg zeros:4096\nstruct S { char c; int v; };\n"
      "__global__ void k(const S* in, S* out) { out[threadIdx.x] = in[threadIdx.x]; }\n";
  const auto entry = [&](char digit) {
    Write("old.cu",
          Cat("// warpsmith corpus entry: 1\n// build: cuda sm_90a -O3\n// expected: unchanged\n// "
              "expected: hash ",
              absl::Hex(StableHash(std::string(8192, digit)), absl::kZeroPad16), "\n\n", kernel));
  };
  entry('0');
  EXPECT_THAT(Shell("warpsmith corpus run old.cu --on cpu"), HasSubstr("1 pass"));
  entry('1');
  EXPECT_THAT(Shell("warpsmith corpus run old.cu --on cpu", 1),
              HasSubstr("not the entry's answer"));
}

TEST_F(Check, NamesTheLineThatCppLeavesUndefined) {
  for (const auto& [statement, value, why] :
       {std::tuple("*out = x + 1 > x;", "2147483647", "an overflow"),
        {"*out = (1u << x) != 0;", "40", "a shift by the width"},
        {"__builtin_assume(x < 9); *out = x > 9;", "10", "assumptions is false"},
        {"if (x == 3) __builtin_unreachable(); *out = x == 3;", "3", "assumptions is false"}}) {
    Write("k.cu", Cat("__global__ void k(int* out, int x) {\n\n", statement, "\n}"));
    EXPECT_THAT(Shell(Cat(kOneBuild, " --arg zeros:4 --arg s32:", value), 3),
                AllOf(HasSubstr("line 3 ("), HasSubstr(why)));
    Shell(Cat(kOneBuild, " --arg zeros:4 --arg s32:1"));
  }
}

TEST_F(Check, BytesThatMayBeCastToBoolBlameNobody) {
  Write("k.cu", "__global__ void k(const char* in, int* out) { *out = *(const bool*)in ? 1 : 0; }");
  const std::string check = Cat(kOneBuild, " --toolchain clang++-19 --arg ");
  EXPECT_THAT(Shell(check + "hex:0e --arg zeros:4", 3), HasSubstr("may be cast to bool"));
  Shell(check + "hex:01 --arg zeros:4");
}

TEST_F(Check, ACommandGetsNoOptionThatNobodyGave) {
  Shell("mkdir -- -G; echo '#include \"b.h\"' > ./-G/a.h; echo 'const int five = 5;' > ./-G/b.h");
  Write("-G/k.cu", "#include \"a.h\"\n__global__ void k(int* out, int x) { *out = x ^ five; }");
  PlantInFrontEnd("s/xor\\.b/or.b/");
  Shell(Cat("warpsmith check ./-G/k.cu --on cpu --build 'sm_90a -O3'", kPlanted), 1);
  EXPECT_THAT(Shell("cat options"), Not(HasSubstr("-I")));
}

TEST_F(Check, RunShowsVariablesAndPrintedText) {
  Write("k.cu",
        "__device__ int v[2] = {1, 2};\n__global__ void k(int* out) { *out = v[1] = 7; "
        "printf(\"%03d\\n\", 7); }");
  EXPECT_EQ(Shell("warpsmith run k.cu --on cpu --arg zeros:4 2>/dev/null"), "07000000\n");
  const auto report =
      nlohmann::json::parse(Shell("warpsmith run k.cu --on cpu --arg zeros:4 --json"));
  EXPECT_EQ(report["variables"]["v"], "0100000007000000");
  EXPECT_EQ(report["printed"], "007\n");
}

TEST_F(Check, AReproducerComparesVariablesAndPrintedText) {
  if (!IsFile(toolchain_.ptxas.parent_path() / "nvcc")) GTEST_SKIP() << "the toolchain has no nvcc";
  Write("k.cu", "__device__ int v;\n__global__ void k(int x) { printf(\"%d\\n\", v = x ^ 5); }");
  PlantInFrontEnd("s/xor\\.b/or.b/");
  Shell(Cat("warpsmith export k.cu -o bug --on cpu --build 'sm_90a -O3' --arg u32:6", kPlanted));
  EXPECT_THAT(Shell("cat bug/repro.cu"), AllOf(HasSubstr("compare(\"variable v\""),
                                               HasSubstr("compare(\"the printed text\"")));
  Shell(Cat(ShellWord((toolchain_.ptxas.parent_path() / "nvcc").string()),
            R"( -c -arch=sm_90a -DCUBIN='"bad.cubin"' bug/repro.cu)"));
}

TEST_F(Check, TakesTwoBuffersOfTheLargestSize) {
  Write("k.cu",
        "__global__ void k(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + 1; }");
  Shell(Cat("ulimit -v 4000000; ", kOneBuild,
            " --block 32 --arg zeros:268435456 --arg zeros:268435456"));
  EXPECT_EQ(
      Shell("warpsmith run k.cu --on cpu --arg zeros:4 --arg zeros:20000000 | sed -n 2p | wc -c"),
      "40000001\n");
}

}  // namespace
}  // namespace warpsmith::fuzz
