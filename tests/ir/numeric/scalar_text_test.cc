#include "ir/numeric/scalar_text.h"

#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

TEST(ScalarText, TakesFloatsAsPtxAndCWriteThem) {
  for (const char* text : {"1.5", "1.5f", "+1.5F", "15e-1f", ".15E1", "1.5L", "0x1.8p0", "0X3P-1f",
                           "0f3FC00000", "0F3fc00000", "0d3FF8000000000000", "0x3fc00000u"})
    EXPECT_EQ(Must(ParseScalar(Type::kF32, text)), 0x3fc00000) << text;
  EXPECT_EQ(Must(ParseScalar(Type::kF32, "-0f3F800000")), 0xbf800000);
  EXPECT_EQ(Must(ParseScalar(Type::kF32, "0f7FA00001")), 0x7fa00001);
  EXPECT_EQ(Must(ParseScalar(Type::kF32, "-inf")), 0xff800000);
  EXPECT_EQ(Must(ParseScalar(Type::kF32, "-0")), 0x80000000);
  EXPECT_EQ(Must(ParseScalar(Type::kF16, "0f3F800000")), 0x3c00);
  EXPECT_EQ(Must(ParseScalar(Type::kB32, "0f3F800000")), 0x3f800000);
  // The suffix rounds it to an f32 first.
  EXPECT_EQ(Must(ParseScalar(Type::kF64, "0.1f")), 0x3fb99999a0000000);
  EXPECT_EQ(Must(ParseScalar(Type::kF64, "0.1")), 0x3fb999999999999a);
}

TEST(ScalarText, TakesIntegersAsPtxAndCWriteThem) {
  for (const char* text : {"1000", "+1000", "1000U", "1000ull", "1'000", "01750", "0b1111101000"})
    EXPECT_EQ(Must(ParseScalar(Type::kU32, text)), 1000) << text;
  EXPECT_EQ(Must(ParseScalar(Type::kS8, "-0x80")), 0x80);
}

TEST(ScalarText, RefusesWhatIsNoLiteralOfTheType) {
  for (const char* text : {"", "f", "--1", "1.0ff", "0f3F80", "0x1.8", "0x100000000", "09", "1,5"})
    EXPECT_FALSE(ParseScalar(Type::kF32, text).ok()) << text;
  for (const char* text : {"1.0f", "0f3F800000", "08", "-1", "4294967296", "1uu"})
    EXPECT_FALSE(ParseScalar(Type::kU32, text).ok()) << text;
}

}  // namespace
}  // namespace warpsmith::ir
