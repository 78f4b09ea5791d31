#include "oracles/judge/compare.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

// The printed output of a kernel that is one call of printf, or "open".
std::string PrintedBy(const std::string& arguments, uint32_t threads = 1) {
  const runtime::Compiled compiled = Must(RealCompiler().CompileSource(
      Cat("extern \"C\" __global__ void k() { int t = threadIdx.x; printf(", arguments, "); }"),
      {}));
  const Kernel kernel = Must(DecodeKernel(Must(ptx::ReadModule(compiled.output)), "k"));
  ir::Launch launch{.block = {threads, 1, 1}};
  AddOutputs(kernel, launch);
  const Buffers outputs = Must(Emulate(kernel, launch, Strictness::kReference));
  const Bytes text = BitsOf(outputs.back());
  return CountBits(outputs).checked == 0 ? "open"
                                         : std::string(text.begin(), std::ranges::find(text, 0));
}

TEST(Print, FormatsAsCDoes) {
  EXPECT_EQ(
      PrintedBy(
          R"("%d %5u|%-4x|%#o %c %hd %lld %% %+.2f %g %e %6.2s.", t - 1, 7, 255, 8, 'a', 65535, -(1ll << 40), 1.005f, 1e-5, 2.0, "abc")"),
      "-1     7|ff  |010 a -1 -1099511627776 % +1.00 1e-05 2.000000e+00     ab.");
}

TEST(Print, SortsWhatThreadsMayPrintInAnyOrder) {
  EXPECT_EQ(PrintedBy(R"("b\na\n")"), "b\na\n");
  EXPECT_EQ(PrintedBy(R"("%d\n", 12 - t)", 3), "10\n11\n12\n");
  EXPECT_EQ(PrintedBy(R"("%d,", 3 - t)", 2), ",,23");
}

TEST(Print, LeavesOpenWhatDependsOnOpenBitsOrDoesNotFitAGpu) {
  EXPECT_EQ(PrintedBy(R"("%.2f", __expf(t + 1.0f))"), "2.72");
  EXPECT_EQ(PrintedBy(R"("%.9f", __expf(t + 1.0f))"), "open");
  EXPECT_EQ(PrintedBy(R"x("%d", int(clock()))x"), "open");
  EXPECT_EQ(PrintedBy(R"("%p", &t)"), "open");
  EXPECT_EQ(PrintedBy(R"("%999d\n", t)", 256), "open");
}

}  // namespace
}  // namespace warpsmith::oracles
