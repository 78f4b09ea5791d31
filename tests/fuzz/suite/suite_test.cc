// `check` of many kernels, in the forms that people have them in.

#include "support/json.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

using ::testing::AllOf;
using ::testing::Not;

constexpr const char* kTwoKernels = R"(
template <int N> __global__ void mix(unsigned* x) { x[threadIdx.x] ^= N; }
template __global__ void mix<6>(unsigned*);
__global__ void twice(unsigned* x) { x[threadIdx.x] *= 2; }
)";

std::string KernelThatDoes(const std::string& step) {
  return PtxKernel(Cat("ld.global.b32 %r0, [%out]; ", step, " st.global.b32 [%out], %r0;"));
}

class Suite : public CommandLine {
 protected:
  std::string Check(const std::string& words, int status = 0) {
    return Shell("warpsmith check --on sass " + words, status);
  }
};

TEST_F(Suite, AFolderGivesEachKernelAVerdictInTextJsonAndJunit) {
  Shell("mkdir -p 'my build/deep'");
  Write("my build/two.cu", kTwoKernels);
  Write("my build/deep/sum.ptx", KernelThatDoes("add.u32 %r0, %r0, 3;"));
  Write("my build/notes.txt", "not a kernel");
  WriteFaultyToolkit("s/xor.b32/or.b32/");
  const std::string words = "'my build' --arch sm_90a --build -O3 --toolchain kit";
  EXPECT_THAT(Check(words + " --junit out.xml", 1),
              AllOf(HasSubstr("kernels: 3; pass: 2; not judged: 0; with a bug: 1"),
                    HasSubstr("ptxas wrong code: mix<6>(unsigned int*) for sm_90a")));
  EXPECT_THAT(Shell("cat out.xml"),
              AllOf(HasSubstr(R"(tests="3" failures="1" skipped="0")"), HasSubstr("mix&#60;6")));
  const Json report = Json::parse(Check(words + " --json 2> log", 1));
  EXPECT_EQ(report["bugs"], 1);
  EXPECT_EQ(report["kernels"].size(), 3);
  EXPECT_THAT(Check(words + " --kernel wice"), HasSubstr("kernels: 1; pass: 1"));
}

TEST_F(Suite, ASecondRunSkipsOnlyWhatPassedAndIsUnchanged) {
  Shell("mkdir all");
  Write("all/a.ptx", KernelThatDoes("add.u32 %r0, %r0, 3;"));
  Write("all/b.ptx", KernelThatDoes("xor.b32 %r0, %r0, 3;"));
  EXPECT_THAT(Check("all"), Not(HasSubstr("unchanged")));
  EXPECT_THAT(Check("all"), HasSubstr("pass: 2 (2 unchanged"));
  EXPECT_THAT(Check("all --afresh"), Not(HasSubstr("unchanged")));
  Write("all/b.ptx", KernelThatDoes("xor.b32 %r0, %r0, 5;"));
  EXPECT_THAT(Check("all"), HasSubstr("pass: 2 (1 unchanged"));
  WriteFaultyToolkit("s/nothing//");
  Check("all --toolchain kit");
  WriteFaultyToolkit("s/xor.b32/or.b32/");
  EXPECT_THAT(Check("all --toolchain kit", 1), HasSubstr("with a bug: 1"));
}

TEST_F(Suite, AKernelWhoseWorkNoLaunchReachesIsNoPass) {
  std::string work;
  for (int i = 0; i < 30; ++i) work += Cat("mad.lo.u32 %r1, %r1, %r1, ", i, ";\n");
  // No square is 2 modulo 4.
  Write("k.ptx", KernelThatDoes(Cat("mul.lo.u32 %r1, %r0, %r0; { .reg .pred no; setp.ne.u32 no, "
                                    "%r1, 2; @no bra done; }\n",
                                    work, "mov.b32 %r0, %r1; done:")));
  EXPECT_THAT(Check("k.ptx", 3), HasSubstr("the guessed launches check only"));
}

TEST_F(Suite, AKernelThatOnlyReturnsPasses) {
  Write("k.cu", Cat(kTwoKernels, "__global__ void empty() {}\n"));
  EXPECT_THAT(Check("k.cu --arch sm_90a --build -O3"), HasSubstr("kernels: 3; pass: 3"));
}

TEST_F(Suite, AListingOfCuobjdumpIsReadAsItsModules) {
  const std::string banner =
      "\r\nFatbin ptx code:\r\n================\r\narch = sm_90a\r\ncode version = [8,4]\r\n"
      "host = linux\r\ncompile_size = 64bit\r\ncompressed\r\n\r\n";
  Write("dump.ptx", Cat(banner, KernelThatDoes("add.u32 %r0, %r0, 3;"), "\n", banner,
                        KernelThatDoes("xor.b32 %r0, %r0, 3;")));
  EXPECT_THAT(Check("dump.ptx"), HasSubstr("kernels: 2; pass: 2"));
}

TEST_F(Suite, CompileCommandsGiveASourceItsFlags) {
  Shell("mkdir -p build src 'my include'");
  Write("my include/step.h", "#define STEP(x) ((x) + AMOUNT)\n");
  Write("src/k.cu", "#include <step.h>\n__global__ void k(unsigned* x) { *x = STEP(*x); }\n");
  Write("build/compile_commands.json",
        Dump(Json::array({{{"directory", (folder_.path() / "build").string()},
                           {"command", "nvcc -I'../my include' -DAMOUNT=4 -c ../src/k.cu"},
                           {"file", "../src/k.cu"}}})));
  EXPECT_THAT(Check("build --arch sm_90a --build -O3"), HasSubstr("kernels: 1; pass: 1"));
}

TEST_F(Suite, TritonsCacheGivesTheLaunchAndTheCodeThatShips) {
  Shell("mkdir -p cache_of_triton/HASH");
  Write("cache_of_triton/HASH/k.ptx", KernelThatDoes("xor.b32 %r0, %r0, 3;"));
  Write("cache_of_triton/HASH/k.json", R"({"num_warps": 1, "shared": 384})");
  Write("other.ptx", KernelThatDoes("or.b32 %r0, %r0, 3;"));
  const std::string ptxas = "$CUDA_HOME -arch=sm_90a -o cache_of_triton/HASH/k.cubin ";
  Shell(ptxas + "cache_of_triton/HASH/k.ptx");
  EXPECT_THAT(Check("cache_of_triton"), AllOf(HasSubstr("shipped"), HasSubstr("pass: 1")));
  Shell(ptxas + "other.ptx");
  EXPECT_THAT(Check("cache_of_triton", 1), HasSubstr("--shared 384"));
}

class Binaries : public CommandLine {
 protected:
  void SetUp() override {
    const Path tools = toolchain_.ptxas.parent_path();
    if (!IsFile(tools / "nvcc")) GTEST_SKIP() << "the toolchain has no nvcc";
    nvcc_ = ShellWord((tools / "nvcc").string());
    fatbinary_ = ShellWord((tools / "fatbinary").string());
    cuobjdump_ = Must(runtime::FindCuobjdump({}));
  }
  std::string Warpsmith(const std::string& words, int status = 0) {
    return Shell(
        Cat("PATH=$PATH:", ShellWord(cuobjdump_.parent_path().string()), "; warpsmith ", words),
        status);
  }

  std::string nvcc_;
  std::string fatbinary_;
  Path cuobjdump_;
};

TEST_F(Binaries, AnObjectAndItsLibrariesHaveTheSameKernels) {
  Write("two.cu", kTwoKernels);
  Shell(Cat("mkdir build; ", nvcc_,
            " -arch=sm_90 -lineinfo -Xcompiler -fPIC -c two.cu -o build/two.o",
            " && ar rc build/two.a build/two.o && g++ -shared build/two.o -o build/two.so"));
  for (const std::string path : {"build", "build/two.so"})
    EXPECT_THAT(Warpsmith("check --on sass " + path),
                AllOf(HasSubstr("shipped"), HasSubstr("kernels: 2; pass: 2")));
  const std::string object = Must(ReadFile(folder_.path() / "build/two.o"));
  Write("short.o", object.substr(0, object.find("\x50\xed\x55\xba") + 99));
  EXPECT_THAT(Warpsmith("check short.o", 3), HasSubstr("cut short"));
}

TEST_F(Binaries, MachineCodeIsJudgedOnlyByThePtxOfItsOwnTarget) {
  Write("k.ptx", KernelThatDoes("xor.b32 %r0, %r0, 3;"));
  Write("other.ptx", KernelThatDoes("or.b32 %r0, %r0, 3;"));
  Shell(Cat("$CUDA_HOME -arch=sm_90a other.ptx -o other.cubin && ", fatbinary_,
            " --create=wrong.fatbin --image3=kind=elf,sm=90a,file=other.cubin "
            "--image3=kind=ptx,sm=90a,file=k.ptx && sed s/sm_90a/sm_80/ k.ptx > old.ptx && ",
            fatbinary_,
            " --create=unlike.fatbin --image3=kind=elf,sm=90a,file=other.cubin "
            "--image3=kind=ptx,sm=80,file=old.ptx"));
  EXPECT_THAT(Warpsmith("check --on sass wrong.fatbin", 1), HasSubstr("first in: shipped"));
  for (const std::string file : {"unlike.fatbin", "other.cubin"})
    EXPECT_THAT(Warpsmith("check --on sass " + file, 3),
                HasSubstr("machine code has no reference"));
  WriteFaultyToolkit("s/xor.b32/and.b32/");
  Warpsmith("reduce --on sass wrong.fatbin --toolchain kit -o small.ptx");
  Warpsmith("check --on sass small.ptx --toolchain kit", 1);
  Warpsmith("export --on sass wrong.fatbin --toolchain kit -o bug");
  EXPECT_THAT(Shell("cat bug/*"), HasSubstr("xor.b32"));
}

}  // namespace
}  // namespace warpsmith::fuzz
