// Kernels as people write them, which are valid on sensible inputs, checked with no launch.

#include <set>

#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class EverydayKernel : public CommandLine, public ::testing::WithParamInterface<Path> {};

TEST_P(EverydayKernel, GetsNoBlame) {
  // A compiler may build on what these assume of their inputs, and then builds differ on a guess.
  const std::set<std::string> may_be_in_doubt = {
      "absolute_error", "midpoint",  "private_counts", "rescale",          "split_index",
      "test_bit",       "to_pixels", "two_tables",     "untyped_workspace"};
  const std::string output = Shell(
      Cat("warpsmith check ", ShellWord(GetParam().string()), " --build -O3; echo status $?"));
  if (may_be_in_doubt.contains(GetParam().stem()) && output.ends_with("status 3\n")) {
    EXPECT_THAT(output, ::testing::ContainsRegex(
                            "verdict: not judged.*(: line [0-9]+ \\(|may have padding)"));
  } else {
    EXPECT_THAT(output,
                ::testing::AllOf(HasSubstr("verdict: pass"), ::testing::EndsWith("status 0\n")));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, EverydayKernel,
                         ::testing::ValuesIn(EntriesOf(Path(WARPSMITH_TEST_DATA) / "everyday")),
                         [](const auto& kernel) { return kernel.param.stem().string(); });

}  // namespace
}  // namespace warpsmith::fuzz
