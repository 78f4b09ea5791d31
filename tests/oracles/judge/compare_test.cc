#include "oracles/judge/compare.h"

#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

bool Allows(const Cells& expected, uint64_t actual) {
  return WrongBytes({expected}, {LittleEndianBytes(actual, 4)}).empty();
}

TEST(Compare, SomeNanMustStillBeANan) {
  Cells cells(4);
  StoreValue(SomeNan(ir::Type::kF32), cells, 0, 4);
  EXPECT_TRUE(Allows(cells, 0x7fffffff));
  EXPECT_TRUE(Allows(cells, 0xff800001));
  EXPECT_FALSE(Allows(cells, 0x7f800000));
  EXPECT_FALSE(Allows(cells, 0x3f800000));
  EXPECT_EQ(CountBits({&cells, 1}).checked, 8);
}

TEST(Compare, ANanThatIsPartlyOverwrittenMayLookLikeInfinity) {
  Cells cells(4);
  StoreValue(SomeNan(ir::Type::kF32), cells, 0, 4);
  StoreValue({0}, cells, 1, 1);
  EXPECT_TRUE(Allows(cells, 0x7f800000));
  EXPECT_FALSE(Allows(cells, 0x7f800100));
}

}  // namespace
}  // namespace warpsmith::oracles
