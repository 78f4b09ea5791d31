#include "generators/program/inputs.h"
#include "ir/ws/ws_format.h"
#include "tests/testing/command_line.h"

namespace warpsmith::routes {
namespace {

// The DSL that scripts/test installs, in a cache that has no other.
class CuteCommands : public CommandLine {
 protected:
  void SetUp() override {
    Shell(Cat("mkdir -p cache/warpsmith/toolchains && ln -s ",
              ShellWord(Must(FindToolchain("cute-4.6.2")).package.string()),
              " cache/warpsmith/toolchains/"));
  }

  const std::string python =
      "dsl=$PWD/cache/warpsmith/toolchains/cute-4.6.2; "
      "$dsl/python -I -S -c \"import site, runpy, sys; site.addsitedir('$dsl'); "
      "runpy.run_path(sys.argv[1], run_name='__main__')\" ";
};

TEST_F(CommandLine, WithNoDslTheMessageSaysHowToGetOne) {
  EXPECT_THAT(Shell("warpsmith fuzz --on cpu --route cute", 2),
              HasSubstr("toolchain add cute-newest"));
  EXPECT_THAT(Shell("warpsmith toolchain add cute-4.6", 2), HasSubstr("cute-4.6.2-cu13"));
  EXPECT_THAT(Shell("warpsmith gen --seed 1 --emit cute"), HasSubstr("@cute.kernel"));
}

TEST_F(CuteCommands, ACampaignTakesTheInstalledDsl) {
  EXPECT_THAT(Shell("warpsmith toolchain list"), HasSubstr("cute-4.6.2"));
  Shell(
      "warpsmith fuzz --on cpu --route cute --cases 3 --seed 1 --features no-tma,no-calls,no-casts "
      "--avoid none --out 'a b'");
  const triage::CampaignState state = StateOf("a b");
  EXPECT_EQ(state.total("route_cute"), 3);
  EXPECT_EQ(state.total("not_judged") + state.total("failing_cases"), 0);
  EXPECT_EQ(state.settings.at("toolchain"), "cute-4.6.2");
}

TEST_F(CuteCommands, AnExportedCrashNeedsOnlyTheDsl) {
  Write(
      "case.ws",
      CaseText("var x: u32 load x, in[0] call extern style 2 { add.u32 x, x, 1 } store out[0], x"));
  EXPECT_THAT(Shell("warpsmith export case.ws --build cute --on cpu -o bug"),
              HasSubstr("bad:  python3 repro.py"));
  EXPECT_THAT(Shell(python + "bug/repro.py", 1), HasSubstr("NVVM"));
  EXPECT_THAT(Shell(python + "bug/good.py"), HasSubstr("PASS"));
}

TEST_F(CuteCommands, AnExportKeepsWhatTheDslWronglyIgnores) {
  ir::Case test =
      Must(ParseKernel(R"(warpsmith 3 kernel threads 32 in 16 out 16 { var a: u32[2] var c: f32[4]
      mov.b32<2> a[0:1], 0x3c003c00  mma.m16n8k8.f32.f16.f16 c[0:1], a[0:1], a[0:1], c[0:1] style 10
      store out[0], c[0] })"));
  Random random(1);
  Write("case.ws", PrintCase(generators::WithInputs(std::move(test), random)));
  Shell("warpsmith export case.ws --build cute --on cpu -o bug");
  EXPECT_THAT(
      Shell("cat bug/repro.py"),
      ::testing::AllOf(HasSubstr("cute.gemm("), ::testing::Not(HasSubstr("arith.bitcast"))));
  EXPECT_THAT(Shell(python + "bug/repro.py", 2), HasSubstr("needs a GPU"));
}

TEST_F(CuteCommands, AUsersScriptIsCheckedReducedAndExported) {
  Write("my kernel.py", R"(# launch: --block 32 --arg zeros:128
import cutlass
import cutlass.cute as cute
from cutlass import Float32

@cute.kernel
def product(out: cute.Pointer):
    out[cute.arch.thread_idx()[0]] = 1.5
    cutlass._mlir.dialects.llvm.inline_asm(None, [], "no.such.instruction;", "", has_side_effects=True)

@cute.jit
def host(out: cute.Pointer):
    product(out).launch(grid=(1, 1, 1), block=(32, 1, 1))

cute.compile(host, cute.runtime.make_ptr(Float32, 0, cute.AddressSpace.gmem))
raise SystemExit("the script went on")
)");
  Shell("warpsmith reduce 'my kernel.py' --on cpu -o small.py");
  EXPECT_THAT(Shell("cat small.py"),
              ::testing::AllOf(HasSubstr("no.such"), ::testing::Not(HasSubstr("1.5"))));
  Shell("warpsmith export small.py --on cpu -o bug");
  EXPECT_THAT(Shell(python + "bug/repro.py", 1), HasSubstr("NVVM"));
}

}  // namespace
}  // namespace warpsmith::routes
