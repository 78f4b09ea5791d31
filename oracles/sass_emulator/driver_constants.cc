#include "oracles/sass_emulator/driver_constants.h"

#include <bit>
#include <cmath>

namespace warpsmith::oracles::sass {

void FillDriverConstants(int arch, const ir::Launch& launch, size_t first_parameter,
                         const Choices& choices, Cells& bank) {
  constexpr int kNowhere = -1;
  constexpr size_t kUserBank = 3;
  std::ranges::fill(std::span(bank).first(first_parameter), Cell{});
  // NVIDIA does not document the places. They are those that ptxas reads, before sm_90, on sm_90
  // and after it.
  const size_t family = arch < 90 ? 0 : (arch < 100 ? 1 : 2);

  const auto put = [&](std::array<int, 3> places, uint64_t value, int size, int offset = 0) {
    if (places[family] == kNowhere ||
        std::cmp_greater(places[family] + offset + size, first_parameter))
      return;
    std::ranges::copy(KnownCells(LittleEndianBytes(value, size)), &bank[places[family] + offset]);
  };
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t blocks = launch.cluster[axis];
    put({0x0, 0x0, 0x360}, launch.block[axis], 4, 4 * axis);
    put({0xc, 0xc, 0x370}, launch.grid[axis], 4, 4 * axis);
    put({kNowhere, 0x144, 0x2a0}, blocks, 4, 4 * axis);
    put({kNowhere, 0x15c, 0x2c0}, launch.grid[axis] / blocks, 4, 4 * axis);
    // Code divides by this size with a product, and rounds that down.
    const float reciprocal = 1 / static_cast<float>(blocks);
    put({kNowhere, 0x150, 0x2b0},
        std::bit_cast<uint32_t>(reciprocal) + (std::has_single_bit(blocks) ? 0 : 1), 4, 4 * axis);
  }
  put({kNowhere, 0x140, 0x36c}, ir::Volume(launch.cluster) > 1 ? 1 : 0, 4);
  put({kNowhere, 0x188, 0x2cc}, ir::Volume(launch.cluster), 4);
  put({0x2c, 0x2c, 0x2ac}, launch.shared_bytes, 4);
  put({0x114, 0x114, 0x16c}, kFirstOffset, 4);  // The shared memory that it reserves.

  put({0x18, 0x18, kNowhere}, choices.Moved(kSharedWindow), 8);
  put({0x20, 0x20, 0x2f8}, choices.Moved(kLocalWindow), 8);
  put({0x28, 0x28, 0x37c}, choices.stack_top(), 4);
  put({0x118, 0x208, 0x358}, choices.moves_memory ? ~uint64_t{0} : 0,
      8);  // The usual policy for caching global memory.
  put({0x40, kNowhere, kNowhere}, choices.Moved(RegionAddress(0)), 8);
  put({kNowhere, 0x198, 0x348}, choices.Moved(RegionAddress(0)) + first_parameter, 8);
  put({0x50, 0xd0, 0x120}, choices.Moved(RegionAddress(kUserBank)), 8);
}

}  // namespace warpsmith::oracles::sass
