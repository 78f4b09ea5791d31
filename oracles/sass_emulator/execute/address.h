// Where an address of machine code leads.
#pragma once

#include "oracles/sass_emulator/execute/step.h"

namespace warpsmith::oracles::sass {

// A global address is a generic one. The hardware takes 24 bits of a local or shared one.
enum class Space : uint8_t { kGeneric, kGlobal, kLocal, kShared, kClusterShared };

constexpr uint64_t WithRank(uint64_t shared_address, uint64_t rank) {
  return (shared_address & LowMask(kRankShift)) | (rank << kRankShift);
}

// In each lane, from an address operand.
Pairs AddressesOf(Step& step, int number, Space space);
// As the shared machine numbers memory, for the thread of that lane.
uint64_t MachineAddress(const Step& step, uint64_t address, Space space);

// Its memory is empty after a fault. A read may miss by as little as a GPU
// would let pass, as a compiler may load more than it needs.
Machine::Place Locate(const Step& step, int lane, uint64_t address, Space space, int size,
                      bool write);

// The slow part of Load, for bytes that are open, unwritten or out of bounds.
ir::Value LoadWithGarbage(const Step& step, Machine::Place place, int size);
// Of at most 4 bytes. `open` is all or none of them. Each lane calls these, so they are inline.
inline ir::Value Load(const Step& step, const Machine::Place& place, size_t offset, int size) {
  const size_t at = place.at + offset;
  if (at < place.memory.size() && at + size <= place.memory.size()) {
    uint64_t bits = 0;
    bool is_plain = true;
    for (int i = 0; i < size; ++i) {
      const Cell& cell = place.memory[at + i];
      bits |= uint64_t{cell.bits} << (8 * i);
      is_plain &= cell.open == 0 && !cell.unwritten;
    }
    if (is_plain) return {bits};
  }
  return LoadWithGarbage(step, place.After(offset), size);
}
inline void Store(const Machine::Place& place, size_t offset, int size, uint32_t bits,
                  bool is_open) {
  for (int i = 0; i < size && !place.memory.empty(); ++i) {
    Cell cell = KnownCell(static_cast<uint8_t>(bits >> (8 * i)), true);
    cell.open = is_open ? 0xff : 0;
    place.memory[place.at + offset + i] = cell;
  }
}
ir::Value LoadConstant(const Step& step, size_t bank, uint64_t at, int size);

}  // namespace warpsmith::oracles::sass
