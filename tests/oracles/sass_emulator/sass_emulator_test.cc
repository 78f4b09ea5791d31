// The interpreter on what ptxas makes.

#include "oracles/sass_emulator/sass_emulator.h"

#include "oracles/judge/verdict.h"
#include "support/text.h"
#include "tests/testing/op_cases.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

class SassOfEveryOp : public ::testing::TestWithParam<const char*> {};

TEST_P(SassOfEveryOp, AgreesWithTheReference) {
  const routes::ToolchainCompiler compiler = RealCompiler();
  SassEmulator emulator(runtime::FindNvdisasm());
  EXPECT_EQ(
      WrongSpellings({&compiler, {&emulator}}, Must(routes::ParseBuild(Split(GetParam(), ' ')))),
      "");
}

INSTANTIATE_TEST_SUITE_P(Targets, SassOfEveryOp,
                         ::testing::Values("ptx sm_80 -O0", "ptx sm_100a -O0", "ptx sm_120a -O0"));

class SassOfKernels : public ::testing::Test {
 protected:
  // Of the kernel k(out), in two threads.
  runtime::RunResult Run(const std::string& source, const std::string& build,
                         ir::Launch launch = {}) {
    launch.kernel = "k";
    launch.block[0] = 2;
    launch.arguments = {{ir::Argument::kBuffer, Bytes(8)}};
    const Observation seen = Must(Testbed{&compiler_, {&emulator_}}.Observe(
        source, Must(routes::ParseBuild(Split(build, ' '))), {&launch, 1}));
    EXPECT_TRUE(seen.compiled.ok()) << seen.compiled.log;
    return seen.results.at(0);
  }

  routes::ToolchainCompiler compiler_ = RealCompiler();
  SassEmulator emulator_{runtime::FindNvdisasm()};
};

TEST_F(SassOfKernels, VariablesCallsAndPrintfWorkOnEveryKindOfTarget) {
  const std::string source = R"(
      __constant__ int table[2] = {3, 4};
      __device__ int total = 100;
      __device__ int* where = &total;
      __device__ __noinline__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
      __device__ __noinline__ int twice(int n) { return 2 * n; }
      __device__ int (*functions[2])(int) = {factorial, twice};
      extern "C" __global__ void k(int* out) {
        out[threadIdx.x] = functions[threadIdx.x](table[threadIdx.x]);
        atomicAdd(where, out[threadIdx.x]);
        if (threadIdx.x == 1) printf("%d of %s\n", out[1], "two");
      })";
  for (const char* build :
       {"cuda sm_80 -O3", "cuda sm_90a -G", "cuda sm_100a -O3 -rdc=true", "cuda sm_120a -O3"}) {
    const runtime::RunResult result =
        Run(source, build, {.variables = {{"total", 4}}, .printed_bytes = 9});
    ASSERT_EQ(result.outcome, runtime::RunResult::kOk) << build << ": " << result.message;
    EXPECT_EQ(ToHex(result.buffers[0]), "0600000008000000") << build;
    EXPECT_EQ(ToHex(result.buffers[1]), "72000000") << build;
    EXPECT_EQ(std::string(result.buffers[2].begin(), result.buffers[2].end()), "8 of two\n")
        << build;
  }
}

TEST_F(SassOfKernels, AKernelThatRunsLongIsNoHang) {
  const runtime::RunResult result = Run(R"(extern "C" __global__ void k(unsigned* out) {
        for (unsigned i = 0; i < 40000; ++i) out[threadIdx.x] += 1;
      })",
                                        "cuda sm_90a -G");
  ASSERT_EQ(result.outcome, runtime::RunResult::kOk) << result.message;
  EXPECT_EQ(ToHex(result.buffers[0]), "409c0000409c0000");
}

TEST_F(SassOfKernels, AFunctionOfTheDriverThatItLacksIsNamed) {
  const runtime::RunResult result =
      Run(R"(extern "C" __global__ void k(void** out) { *out = malloc(4); })", "cuda sm_90a -O3");
  EXPECT_EQ(result.outcome, runtime::RunResult::kRefused);
  EXPECT_EQ(result.message, Cat(kSassLacks, "the driver's function malloc"));
}

TEST_F(SassOfKernels, ADamagedCubinIsRefused) {
  const std::string cubin =
      Must(compiler_.Assemble(PtxKernel("st.global.u32 [%out], 1;"), {&ir::kPtxLanguage})).output;
  const ir::Launch launch{
      .kernel = "k",
      .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
  EXPECT_EQ(ToHex(Must(emulator_.Run({"", cubin, {&launch, 1}}))[0].buffers.at(0)), "01000000");
  for (const size_t kept : {size_t{0}, size_t{40}, cubin.size() / 2}) {
    EXPECT_EQ(Must(emulator_.Run({"", cubin.substr(0, kept), {&launch, 1}}))[0].outcome,
              runtime::RunResult::kRefused);
  }
}

}  // namespace
}  // namespace warpsmith::oracles
