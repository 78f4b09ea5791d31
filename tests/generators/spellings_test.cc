#include "ir/text.h"
#include "tests/support/op_cases.h"
#include "tests/support/support.h"

namespace warpsmith {
namespace {

class Spellings : public ::testing::TestWithParam<const char*> {};

// The ptx route is only compiled. On the cuda route, what NVRTC made is also emulated.
TEST_P(Spellings, BuildAndMeanWhatThePtxDoes) {
  const NvidiaCompiler compiler = RealCompiler();
  EXPECT_EQ(WrongSpellings({&compiler}, Must(ParseBuild(Split(GetParam(), ' ')))), "");
}

INSTANTIATE_TEST_SUITE_P(Every, Spellings,
                         ::testing::Values("ptx -O0", "ptx -O0 sm_100a", "ptx -O0 sm_120a",
                                           "cuda -O0", "cuda -O0 sm_100a", "cuda -G"));

}  // namespace
}  // namespace warpsmith
