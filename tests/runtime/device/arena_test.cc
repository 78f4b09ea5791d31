#include "runtime/device/arena.h"

#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

TEST(Arena, AStrayWriteOnEitherSideIsAFaultOfThatLaunchOnly) {
  const ir::Launch launch{
      .arguments = {{ir::Argument::kValue, {9}}, {ir::Argument::kBuffer, {1, 2, 3}}}};
  const std::array launches = {launch, launch};
  for (const int stray : {-1, 3}) {
    Arena arena(launches);
    arena.bytes()[arena.OffsetOf(0, 1)] = 7;
    arena.bytes()[arena.OffsetOf(1, 1) + stray] = 7;
    EXPECT_EQ(arena.OffsetOf(1, 1) % 256, 0);
    EXPECT_EQ(arena.Collect(0).buffers, (std::vector<Bytes>{{7, 2, 3}}));
    EXPECT_EQ(arena.Collect(1).outcome, RunResult::kFault);
  }
}

}  // namespace
}  // namespace warpsmith::runtime
