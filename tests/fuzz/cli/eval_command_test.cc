#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

using EvalInput = CommandLine;

TEST_F(EvalInput, LinesEndAtCrOrLfOrBoth) {
  Write("in",
        "# halves\rcvt.rn.f16.f32 1.0f\rcvt.rn.f16.f32 0f40000000\r\n\r\ncvt.rn.f16.f32 -0x1p-1\n"
        "oops\r");
  EXPECT_EQ(Shell("warpsmith eval < in 2> log | cut -d' ' -f1"), "0x3c00\n0x4000\n0xb800\nerror\n");
  EXPECT_THAT(Shell("cat log"), HasSubstr("line 6: "));
}

}  // namespace
}  // namespace warpsmith::fuzz
