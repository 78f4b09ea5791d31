#include "oracles/sass_emulator/execute/address.h"

#include "absl/strings/str_format.h"
#include "oracles/sass_emulator/execute/observer.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

constexpr uint64_t kWindowMask = LowMask(24);
// A GPU gives out memory in larger pieces than a kernel asks for.
constexpr uint64_t kSlackBytes = 256;

// The driver's code at the start of a kernel prepares the books that the compiler keeps of tensor
// memory. The first block of a pair may allocate at once, and the second waits for it.
Cells ReservedMemory(const Program& program, int block) {
  constexpr uint64_t kAwaitsOneArrival = (LowMask(20) << 43) | (LowMask(20) << 1);
  Cells cells(kFirstOffset);
  const auto put = [&](uint64_t at, uint64_t value, int bytes) {
    if (at + bytes <= cells.size())
      std::ranges::copy(KnownCells(LittleEndianBytes(value, bytes)), &cells[at]);
  };
  for (const runtime::CubinImage::Symbol& symbol : program.image.symbols) {
    if (!symbol.name.starts_with("__nv_reservedSMEM_") || symbol.at >= kFirstOffset) continue;
    for (uint64_t at = 0; at < std::min(symbol.size, kFirstOffset); ++at) put(symbol.at + at, 0, 1);
    const bool is_whole = symbol.name.ends_with("tcgen05_partition");
    if (is_whole || symbol.name.ends_with("pipeline_mbarrier"))
      put(symbol.at + (is_whole ? 8 : 0), kAwaitsOneArrival, 8);
    if (is_whole || symbol.name.ends_with("mbarrier_parity"))
      put(symbol.at + (is_whole ? 16 : 0), 1 - (block % 2), 4);
  }
  return cells;
}

}  // namespace

Pairs AddressesOf(Step& step, int number, Space space) {
  const Operand& address = step.operand(number);
  const bool is_wide = space <= Space::kGlobal;
  const auto read = [&](Slot slot, bool as_pair) {
    if (as_pair) return step.ReadSlotPair(slot);
    const Words words = step.ReadSlot(slot);
    return InEachLane<uint64_t>([&](int lane) { return words[lane]; });
  };
  const Pairs base = read(address.slot, is_wide && !address.is_word);
  const uint64_t offset =
      address.value +
      (address.uniform == kZeroSlot ? 0 : read(address.uniform, is_wide)[step.first_lane()]);
  const int shift = std::countr_zero(address.scale);
  return InEachLane<uint64_t>([&](int lane) { return (base[lane] << shift) + offset; });
}

uint64_t MachineAddress(const Step& step, uint64_t address, Space space) {
  if (space == Space::kLocal) return kLocalWindow + (address & LowMask(32));
  if (space <= Space::kGlobal) address = step.cluster.choices.Unmoved(address);
  if (space <= Space::kGlobal && address >> 32 != kSharedWindow >> 32) return address;
  if (!HasClusters(step.cluster.program.image.arch))
    return kSharedWindow + kFirstOffset +
           (address & (space == Space::kShared ? kWindowMask : LowMask(32)));
  return kSharedWindow +
         (space == Space::kShared
              ? address & kWindowMask
              : InBlock(address & kWindowMask, (address >> kRankShift) & 0xff) & LowMask(32));
}

Machine::Place Locate(const Step& step, int lane, uint64_t address, Space space, int size,
                      bool write) {
  Machine& machine = step.cluster.machine;
  const MachineThread thread = step.thread(lane);
  const uint64_t generic = MachineAddress(step, address, space);
  Machine::Place place;
  bool is_writable = true;
  if (const uint64_t region = RegionAt(generic + kSlackBytes); region < machine.regions.size()) {
    place = {machine.regions[region].cells, generic - RegionAddress(region), true};
    is_writable = machine.regions[region].writable;
  } else if (generic >> 32 == kLocalWindow >> 32 && space != Space::kGlobal) {
    place = {std::span(machine.local).subspan(thread.id * machine.local_bytes, machine.local_bytes),
             generic - kLocalWindow - machine.first_local};
  } else if (generic >> 32 == kSharedWindow >> 32 && space != Space::kGlobal &&
             thread.BlockOfAddress(generic) < machine.blocks) {
    place =
        machine.InShared(thread.BlockOfAddress(generic), (generic & kWindowMask) - kFirstOffset);
    if ((generic & kWindowMask) < kFirstOffset) {
      Cells& reserved = step.cluster.reserved[place.block];
      if (reserved.empty()) reserved = ReservedMemory(step.cluster.program, place.block);
      place = {.memory = reserved, .at = generic & kWindowMask, .block = place.block};
    }
  } else {
    place.at = uint64_t{1} << 63;
  }
  const bool is_aligned = (address & (std::min(size & -size, 32) - 1)) == 0;
  const bool is_inside = place.at <= place.memory.size() &&
                         place.memory.size() - place.at >= static_cast<size_t>(size);
  if (Observer* observer = step.cluster.choices.observer; observer != nullptr && is_inside && write)
    observer->Stores(step, lane, place.memory.subspan(place.at, size));
  if (is_aligned && is_inside && (is_writable || !write)) return place;
  if (is_aligned && !write && place.at + kSlackBytes < place.memory.size() + (2 * kSlackBytes))
    return place;
  // ptxas may give stack back before it has used it, which does no harm on a GPU.
  if (space == Space::kLocal && -place.at <= kSlackBytes) step.cluster.trace.outgrew_stack = true;
  const char* what = is_inside ? "is read-only" : "is out of bounds";
  step.Fault(absl::StrFormat("thread %d %s %d bytes at 0x%x, which %s", thread.id,
                             write ? "writes" : "reads", size,
                             space <= Space::kGlobal ? address : address & LowMask(32),
                             is_aligned ? what : "is misaligned"));
  return {};
}

ir::Value LoadWithGarbage(const Step& step, Machine::Place place, int size) {
  const size_t at = place.at;
  const bool is_parameter = place.memory.data() == step.cluster.machine.regions[0].cells.data();
  const bool is_shared = place.block >= 0 || place.global;
  const int source = is_parameter ? kPaddingSource : is_shared ? kSharedSource : kLocalSource;
  ir::Value value;
  for (int i = 0; i < size; ++i) {
    Cell cell = at + i < place.memory.size() ? place.memory[at + i]
                                             : KnownCell(step.Garbage(kOutOfBoundsSource, at + i));
    if (cell.unwritten) cell = KnownCell(step.Garbage(source, at + i));
    value.bits |= uint64_t{cell.bits} << (8 * i);
    value.open |= cell.open;
  }
  if (value.open != 0) value.open = LowMask(8 * size);
  return value;
}

ir::Value LoadConstant(const Step& step, size_t bank, uint64_t at, int size) {
  std::vector<Region>& regions = step.cluster.machine.regions;
  if (bank >= kBanks || at >= regions[bank].cells.size()) return Load(step, {}, at, size);
  // The driver fills these in with things that the interpreter does not know.
  if (regions[bank].cells[at].unwritten && at < step.cluster.first_parameter)
    step.Lacks(absl::StrFormat("the driver's constant c[0x%x][0x%x]", bank, at));
  return Load(step, {regions[bank].cells, at}, 0, size);
}

}  // namespace warpsmith::oracles::sass
