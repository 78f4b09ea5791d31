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

TEST(Compare, OnlyTheLastKnownPlacesAreNear) {
  Cells cells(4);
  StoreValue({0x43d0b728, 0x7}, cells, 0, 4);
  const auto is_near = [&](uint64_t actual) {
    return IsNearly({cells}, {LittleEndianBytes(actual, 4)});
  };
  EXPECT_TRUE(is_near(0x43d0b730));
  EXPECT_TRUE(is_near(0x43cfb728));
  EXPECT_FALSE(is_near(0x43d0b828));
  EXPECT_FALSE(is_near(0xc3d0b728));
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
