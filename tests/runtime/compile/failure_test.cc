#include "runtime/compile/failure.h"

#include <csignal>

#include "routes/cute/language.h"
#include "tests/testing/command_line.h"

namespace warpsmith::runtime {
namespace {

MemoryUse UseOf(const std::vector<int>& looks) {
  MemoryWatch watch(8192, "/dev/null");
  for (const int megabytes : looks) watch.Look(megabytes);
  return watch.Use();
}

void ExpectOutOfMemory(const absl::StatusOr<Compiled>& compiled, const std::string& how) {
  ASSERT_EQ(compiled.status(), absl::OkStatus()) << how;
  EXPECT_EQ(compiled->outcome, Compiled::kResourceLimit) << compiled->log;
  EXPECT_TRUE(compiled->out_of_memory);
  EXPECT_THAT(compiled->log, ::testing::AllOf(HasSubstr("ran out of memory"), HasSubstr(how)));
}

TEST(CompileFailure, AnyEndOfARunawayIsALimit) {
  const MemoryUse memory = UseOf({1000, 2000, 3000, 4003});
  for (const int signal : {SIGSEGV, SIGABRT, SIGKILL, SIGXCPU})
    ExpectOutOfMemory(JudgeFailure("ptxas", {-1, signal, "", false, memory}), "4003 MiB");
  ExpectOutOfMemory(JudgeFailure("NVRTC", {1, 0, "internal error", false, memory}), "4003 MiB");
  ExpectOutOfMemory(JudgeFailure("CuTe DSL", {1, 0, "", false, memory}, Compiled::kCrash),
                    "4003 MiB");
  EXPECT_EQ(Must(JudgeFailure("NVRTC", {1, 0, "error: a typo", false, memory})).outcome,
            Compiled::kReject);
}

TEST(CompileFailure, ATimeLimitIsAHangOnlyIfMemoryHasSettled) {
  ExpectOutOfMemory(JudgeFailure("ptxas", {-1, SIGXCPU, "", false, UseOf({100, 200, 300, 400})}),
                    "time limit");
  const MemoryUse settled = UseOf({100, 400, 400, 410});
  EXPECT_EQ(Must(JudgeFailure("ptxas", {-1, SIGXCPU, "", false, settled})).outcome,
            Compiled::kHang);
  EXPECT_EQ(Must(JudgeFailure("ptxas", {-1, SIGSEGV, "", false, UseOf({100, 400})})).outcome,
            Compiled::kCrash);
}

TEST(CompileFailure, AFailedAllocationIsALimitHoweverItIsSaid) {
  for (const char* log : {"ptxas fatal : Memory allocation failure", "NVRTC_ERROR_OUT_OF_MEMORY",
                          "LLVM ERROR: out of memory", "std::bad_alloc", "Out of memory",
                          "virtual memory exhausted: Cannot allocate memory", "MemoryError"}) {
    for (const int exit_code : {1, 125, 128 + SIGABRT})
      ExpectOutOfMemory(JudgeFailure("tool", {exit_code, 0, log}), "an allocation failed");
    ExpectOutOfMemory(JudgeFailure("CuTe DSL", {2, 0, log}, Compiled::kUnsupported), log);
  }
}

TEST(CompileFailure, AKillIsALimitIfTheOomKillerRan) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const Path counters = folder.path() / "vmstat";
  ASSERT_EQ(WriteFile(counters, "pgfault 9\noom_kill 3\npgmajfault 1\n"), absl::OkStatus());
  const MemoryWatch watch(8192, counters);
  const MemoryUse calm = watch.Use();
  ASSERT_EQ(WriteFile(counters, "pgfault 9\noom_kill 4\npgmajfault 1\n"), absl::OkStatus());
  for (ProcessResult result : {ProcessResult{-1, SIGKILL},
                               {128 + SIGKILL},
                               {9, 0, "nvcc error : 'cicc' died due to signal 9 (Kill signal)"},
                               {1, 0, "clang: error: unable to execute command: Killed"}}) {
    result.memory = calm;
    EXPECT_THAT(ErrorOf(JudgeFailure("tool", result)), HasSubstr("killed from outside"));
    result.memory = watch.Use();
    ExpectOutOfMemory(JudgeFailure("tool", result), "OOM killer");
  }
}

class CompileMemory : public CommandLine {
 protected:
  absl::StatusOr<Compiled> AssembleInPython(const std::string& program, int megabytes) {
    Write("ptxas", "#!/usr/bin/env python3\nimport os, signal, time\n" + program);
    Shell("chmod +x ptxas");
    return routes::ToolchainCompiler(
               {.toolchain = {.ptxas = folder_.path() / "ptxas"}, .megabytes = megabytes})
        .Assemble("", {});
  }
};

TEST_F(CompileMemory, ARunawayThatDiesBelowTheLimitIsNoCrash) {
  // A weighing is due after the pause, and the long line is not through until it has been made.
  const std::string program =
      "held = b'x' * (1100 << 20)\ntime.sleep(0.2)\nprint(' ' * (8 << 20), flush=True)\n"
      "os.kill(os.getpid(), signal.SIGSEGV)";
  ExpectOutOfMemory(AssembleInPython(program, 8192), "when it failed");
}

TEST_F(CompileMemory, ACompilerThatKeepsPrintingIsWeighedToo) {
  ExpectOutOfMemory(
      AssembleInPython("held = b'x' * (100 << 20)\nwhile True: print('.', flush=True)", 50),
      "--compile-memory");
}

TEST_F(CompileMemory, NvrtcAndCuteDslMeetTheLimitAlike) {
  const std::string tree =
      "template <int N, class T> struct Tree { Tree<N - 1, T*> a; Tree<N - 1, T[1]> b; };\n"
      "template <class T> struct Tree<0, T> {};\n"
      "__global__ void k(int* out) { *out = sizeof(Tree<26, int>); }";
  ExpectOutOfMemory(routes::ToolchainCompiler(
                        {.toolchain = toolchain_, .worker = WarpsmithBinary(), .megabytes = 100})
                        .CompileSource(tree, {}),
                    "--compile-memory");
  ExpectOutOfMemory(
      RealCompiler("cute-4.6.2").CompileSource("bytearray(1 << 60)", {&routes::kCuteLanguage}),
      "an allocation failed");
}

}  // namespace
}  // namespace warpsmith::runtime
