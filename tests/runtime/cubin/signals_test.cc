#include "runtime/cubin/signals.h"

#include <algorithm>

#include "oracles/judge/subject.h"
#include "oracles/judge/testbed.h"
#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

TEST(Signals, EachKernelOfAModuleHasItsOwnByEitherRoute) {
  const ir::Case plain = CaseOf("var x: u32\nload x, in[0]\nstore out[0], x");
  const ir::Case counting =
      CaseOf("var x: u32\nload x, in[0]\ncall noinline {\npopc.b32 x, x\n}\nstore out[0], x");
  const routes::ToolchainCompiler compiler = RealCompiler();
  for (const ir::Language* language : {&ir::kPtxLanguage, &ir::kCudaLanguage}) {
    ir::Build build{language};
    build.Set(ir::BuildOption::kLineInfo);
    const oracles::Observation seen = Must(oracles::Testbed{&compiler}.Observe(
        routes::EmitModule(std::array{&plain.program, &counting.program, &plain.program}, build),
        build, {}));
    const std::vector<Signals> signals = SignalsOf(seen.ptx, seen.compiled.output, 3);
    EXPECT_EQ(signals[0], signals[2]);
    Signals more;
    std::ranges::set_difference(signals[1], signals[0], std::back_inserter(more));
    for (const SignalKind kind : {kSassOpcode, kSassPair, kPtxForm, kLowering})
      EXPECT_GT(std::ranges::count(more, kind, KindOf), 0) << kSignalNames[kind];
  }
}

}  // namespace
}  // namespace warpsmith::runtime
