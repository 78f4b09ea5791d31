#include <regex>

#include "generators/program/inputs.h"
#include "ir/ops/op_table.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/verdict.h"
#include "support/text.h"
#include "tests/testing/op_cases.h"
#include "tests/testing/support.h"

namespace warpsmith::routes {
namespace {

class Spellings : public ::testing::TestWithParam<const char*> {};

// The ptx route is only compiled. On the cuda route, what NVRTC made is also emulated.
TEST_P(Spellings, BuildAndMeanWhatThePtxDoes) {
  const ToolchainCompiler compiler = RealCompiler();
  EXPECT_EQ(WrongSpellings({&compiler}, Must(ParseBuild(Split(GetParam(), ' ')))), "");
}

INSTANTIATE_TEST_SUITE_P(Every, Spellings,
                         ::testing::Values("ptx -O0", "ptx -O0 sm_100a", "ptx -O0 sm_120a",
                                           "cuda -O0", "cuda -O0 sm_100a", "cuda -G"));

void ExpectBuildsFor(const std::string& kernel, const std::vector<std::string>& targets) {
  Random random(1);
  ir::Case test = generators::WithInputs(Must(ParseKernel(kernel)), random);
  const ToolchainCompiler compiler = RealCompiler();
  for (const std::string& target : targets) {
    test.build = Must(ParseBuild({"cuda", target}));
    EXPECT_EQ(Must(Examine({&compiler}, Must(oracles::MakeSubject(test)), test.build)).name(),
              "pass")
        << target;
  }
}

TEST(Spellings, LibraryMulticastBuildsForEveryTargetWithClusters) {
  const std::string kernel = R"(warpsmith 2
      kernel threads 32 blocks 2 cluster 2 in 16 out 16 {
        tensor bf16<8> box <16>
        tile 1024 slice 16
        tma_load tile0, tensor0[0] multicast library
      })";
  ExpectBuildsFor(kernel, {"sm_90", "sm_90a", "sm_100a", "sm_120a"});
}

TEST(Spellings, LibraryEditsOfAMapBuildForEveryTargetThatHasThem) {
  const std::string kernel = R"(warpsmith 3
      kernel threads 1 in 16 out 16 {
        tensor bf16<8> box <16> from u8<16,2> box <16,2>
        tile 128 slice 16
        tma_load tile0, tensor0[0] library
      })";
  ExpectBuildsFor(kernel, {"sm_90a", "sm_100a", "sm_120a"});
}

TEST(Spellings, AConstantAloneBringsInItsHeader) {
  const ToolchainCompiler compiler = RealCompiler();
  for (const char* op : {"cvt.f64.f16", "cvt.f64.bf16", "cast.f64.e4m3"}) {
    const ir::Case test = CaseOf(Cat("var x: f64\n", op, " x, 1\nstore out[0], x"));
    EXPECT_EQ(Must(Examine({&compiler}, Must(oracles::MakeSubject(test)), {})).name(), "pass")
        << op;
  }
}

// In an asm statement, a result may share its register with an input.
TEST(Spellings, NoSequenceReadsASourceAfterWritingItsResult) {
  const std::regex late_read(R"(\$d[^;]*;.*\$\d)");
  for (const ir::Op& op : ir::OpTable::Get().all())
    EXPECT_FALSE(std::regex_search(op.ptx, late_read)) << op.name;
  for (const ir::Collective& collective : ir::AllCollectives())
    EXPECT_FALSE(std::regex_search(collective.instruction.ptx, late_read)) << collective.name;
}

TEST(Spellings, AChainOfWgmmaKeepsAnInputThatEqualsItsAccumulator) {
  std::string text = R"(warpsmith 2
      kernel threads 128 in 16 out 16 {
        tile 2048 slice 16 swizzle 64
        var half: u32 var a: u32[4] var sums: u32[4]
        mov.b32 half, 0x38003800
        store tile0[0], half
        load a[3], in[0]
        wgmma.m64n16k16.f16.f16.f16.rs sums[0:1], a[0:1], sums[0:1], tile0[0]
        store<4> out[0], sums[0:1]
      }
      inputs {)";
  for (int thread = 0; thread < 128; ++thread) text += " thread 003c003c003c003c003c003c003c003c";
  const ToolchainCompiler compiler = RealCompiler();
  EXPECT_EQ(Must(Examine({&compiler}, Must(oracles::MakeSubject(Must(ParseCase(text + "}")))), {}))
                .name(),
            "pass");
}

}  // namespace
}  // namespace warpsmith::routes
