#include "runtime/compile/compiler.h"

#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

Path Script(const TemporaryFolder& folder, const std::string& script) {
  Path ptxas = folder.path() / "a ptxas";
  EXPECT_EQ(WriteFile(ptxas, "#!/bin/sh\n" + script), absl::OkStatus());
  std::filesystem::permissions(ptxas, std::filesystem::perms::owner_all);
  return ptxas;
}

// What comes of a ptxas that is this shell script.
absl::StatusOr<Compiled> AssembleWith(const std::string& script, int cpu_seconds = 60) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  return routes::ToolchainCompiler(
             {.toolchain = {.ptxas = Script(folder, script)}, .cpu_seconds = cpu_seconds})
      .Assemble("", {});
}

TEST(Compiler, TellsTheWaysToFailApart) {
  EXPECT_EQ(Must(AssembleWith("kill -SEGV $$")).outcome, Compiled::kCrash);
  EXPECT_EQ(
      Must(AssembleWith("echo 'ptxas fatal : (C7907) Internal compiler error.'; exit 255")).outcome,
      Compiled::kCrash);
  EXPECT_EQ(Must(AssembleWith("sh -c 'kill -SEGV $$'; exit $?")).outcome, Compiled::kCrash);
  EXPECT_EQ(Must(AssembleWith("while :; do :; done", 1)).outcome, Compiled::kHang);
  EXPECT_EQ(Must(AssembleWith("sleep 1000", 1)).outcome, Compiled::kHang);
  EXPECT_EQ(Must(AssembleWith("echo 'error : Arguments mismatch'; exit 255")).outcome,
            Compiled::kReject);
  EXPECT_EQ(Must(AssembleWith("echo 'Register allocation failed'; exit 255")).outcome,
            Compiled::kResourceLimit);
}

TEST(Compiler, ItsHastyTwinHasATenthOfTheTime) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  // A child gets its limit just after it has started.
  const Path ptxas = Script(
      folder, "while [ $(ulimit -St) = unlimited ]; do sleep 0.01; done; ulimit -St; exit 255");
  const routes::ToolchainCompiler compiler({.toolchain = {.ptxas = ptxas}, .cpu_seconds = 730});
  EXPECT_THAT(Must(compiler.Assemble("", {})).log, HasSubstr("730\n"));
  EXPECT_THAT(Must(compiler.Hasty().Assemble("", {})).log, HasSubstr("73\n"));
}

TEST(Compiler, AFailureOfTheMachineIsNoCompilerBug) {
  EXPECT_THAT(ErrorOf(AssembleWith("kill -KILL $$")), HasSubstr("killed from outside"));
  EXPECT_THAT(ErrorOf(AssembleWith("echo 'No space left on device'; exit 1")),
              HasSubstr("cannot do its work"));
}

TEST(Compiler, NvrtcGivesPtxOrItsLog) {
  const routes::ToolchainCompiler compiler = RealCompiler();
  EXPECT_THAT(Must(compiler.CompileSource("extern \"C\" __global__ void k() {}", {})).output,
              HasSubstr(".entry k("));
  const Compiled refused = Must(compiler.CompileSource("int broken(", {}));
  EXPECT_EQ(refused.outcome, Compiled::kReject);
  EXPECT_THAT(refused.log, HasSubstr("kernel.cu(1)"));
}

TEST(Compiler, SaysWhereItFaultsAndOnlyIfItDoes) {
  const routes::ToolchainCompiler compiler = RealCompiler();
  const std::string crash = PtxKernel(
      "ld.global.u32 %r0, [%in]; lop3.b32 %r1, %r0, 1, 0, 0xfa; setp.eq.s32 %p0, %r1, 0; @%p0 "
      "st.global.u32 [%out], %r0;");
  if (Must(compiler.Assemble(crash, {&ir::kPtxLanguage})).ok())
    GTEST_SKIP() << "this ptxas is mended";
  const std::string site = compiler.FaultSite(crash, {&ir::kPtxLanguage});
  EXPECT_THAT(site, HasSubstr(" ptxas+0x"));
  EXPECT_EQ(compiler.FaultSite(crash, {&ir::kPtxLanguage, ir::Level::kO2}), site);
  EXPECT_EQ(compiler.FaultSite(crash, {&ir::kPtxLanguage, ir::Level::kO0}), "");
}

TEST(Compiler, AMessageHasTheSignalAndTheFirstErrorLessNamesAndNumbers) {
  EXPECT_EQ(MessageOf("ptxas died of SIGSEGV\n"), "SIGSEGV");
  EXPECT_EQ(MessageOf("NVRTC died of SIGABRT\nnote\nx.cc:7: Assertion 'a' failed at 12\nerror"),
            "SIGABRT: Assertion failed at");
  EXPECT_EQ(MessageOf("kernel.ptx, line 9; error : Unknown symbol 'v1'"), "error Unknown symbol");
}

}  // namespace
}  // namespace warpsmith::runtime
