#include "ir/launch/launch_text.h"

#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

std::string Hex(const std::string& argument) {
  return ToHex(Must(ParseArgument(argument, 0)).bytes);
}

TEST(LaunchText, ReadsEachKindOfArgument) {
  EXPECT_EQ(Hex("zeros:3"), "000000");
  EXPECT_EQ(Hex("hex:0aFF"), "0aff");
  EXPECT_EQ(Hex("u32:7"), "07000000");
  EXPECT_EQ(Hex("s16:-2"), "feff");
  EXPECT_EQ(Hex("f32:1.5"), "0000c03f");
  EXPECT_EQ(Hex("f16:0x7e00"), "007e");
  EXPECT_EQ(Hex("random:16"), Hex("random:16"));
  EXPECT_NE(Hex("random:16"), Hex("zeros:16"));
  EXPECT_EQ(Must(ParseArgument("struct:zeros:12", 0)).kind, Argument::kValue);
}

TEST(LaunchText, SaysWhatIsWrong) {
  EXPECT_THAT(ErrorOf(ParseArgument("u8:256", 0)), HasSubstr("does not fit u8"));
  EXPECT_THAT(ErrorOf(ParseArgument("u32:-1", 0)), HasSubstr("does not fit u32"));
  EXPECT_THAT(ErrorOf(ParseArgument("hex:abc", 0)), HasSubstr("pairs of hex digits"));
  EXPECT_THAT(ErrorOf(ParseArgument("zeros:99999999999999", 0)), HasSubstr("up to"));
  EXPECT_THAT(ErrorOf(ParseArgument("file:/no/such", 0)), HasSubstr("cannot read /no/such"));
  EXPECT_THAT(ErrorOf(ParseArgument("tensormap:u8:16x2:16x1:zeros:16", 0)),
              HasSubstr("takes 32 bytes"));
  EXPECT_THAT(ErrorOf(ParseDim3("1,0")), HasSubstr("not a positive number"));
}

TEST(LaunchText, PrintsFlagsThatReadBack) {
  const std::vector<std::string> arguments = {
      "hex:0102",
      "u16:0x7",
      "struct:hex:010203",
      "tensormap:u8:16x1:16x1:hex:" + std::string(32, 'f'),
      "tensormap:u8:16x1:16x1:in=global:steps=1x2:swizzle=32:hex:" + std::string(32, 'f'),
      "tensormap:u8:16x1x1:16x2:symbol=map:lower=-1:upper=0:hex:" + std::string(32, 'f')};
  Launch launch{.kernel = "k", .block = Must(ParseDim3("4,2"))};
  std::vector<std::string> expected = {"--kernel", "k", "--block", "4,2,1"};
  for (const std::string& text : arguments) {
    launch.arguments.push_back(Must(ParseArgument(text, 0)));
    expected.insert(expected.end(), {"--arg", text});
  }
  EXPECT_EQ(LaunchFlags(launch), expected);
}

}  // namespace
}  // namespace warpsmith::ir
