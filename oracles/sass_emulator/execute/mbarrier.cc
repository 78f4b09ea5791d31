#include "oracles/sass_emulator/execute/mbarrier.h"

namespace warpsmith::oracles::sass {
namespace {

// Both counts of arrivals are negative, and count up to 0.
constexpr int kExpectedAt = 1;
constexpr int kBytesAt = 21;
constexpr int kPendingAt = 43;
constexpr uint64_t kArrivalsMask = LowMask(20);
constexpr uint64_t kBytesMask = LowMask(21);

}  // namespace

uint64_t LoadMbarrier(const Step& step, const Machine::Place& place) {
  return Load(step, place, 0, 4).bits | (Load(step, place, 4, 4).bits << 32);
}

// Open, as its bits differ from chip to chip and from moment to moment.
void StoreMbarrier(const Machine::Place& place, uint64_t state) {
  for (const int at : {0, 4}) Store(place, at, 4, static_cast<uint32_t>(state >> (8 * at)), true);
}

uint64_t ChangeMbarrier(const Step& step, int lane, uint64_t address,
                        const MbarrierChange& change) {
  const Machine::Place place = Locate(step, lane, address, Space::kClusterShared, 8, true);
  const uint64_t before = LoadMbarrier(step, place);
  const uint64_t expected =
      ((before >> kExpectedAt) + (change.drops ? change.arrivals : 0)) & kArrivalsMask;
  const uint64_t bytes = ((before >> kBytesAt) - change.bytes) & kBytesMask;
  const uint64_t pending = ((before >> kPendingAt) + change.arrivals) & kArrivalsMask;
  const bool completes = pending == 0 && bytes == 0;
  const uint64_t phase = (before >> 63) ^ (completes ? 1 : 0);
  StoreMbarrier(place, (phase << 63) | ((completes ? expected : pending) << kPendingAt) |
                           (bytes << kBytesAt) | (expected << kExpectedAt));
  return before;
}

}  // namespace warpsmith::oracles::sass
