#include "oracles/ptx_emulator/machine.h"

#include "support/text.h"

namespace warpsmith {
namespace {

using ptx::StateSpace;

Dim3 Unflatten(uint32_t number, const Dim3& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

Value SpecialValue(const Kernel::SpecialSlot& special, const Machine& machine, int thread) {
  using Special = Kernel::Special;
  const Launch& launch = machine.launch;
  const int axis = special.axis;
  const auto rank = static_cast<uint32_t>(machine.BlockOf(thread));
  const auto in_block = static_cast<uint32_t>(thread % machine.block_threads);
  const int lane = static_cast<int>(in_block % kWarpSize);
  if (special.what == Special::kThread) return {Unflatten(in_block, launch.block)[axis]};
  const Dim3 clusters = {launch.grid[0] / launch.cluster[0], launch.grid[1] / launch.cluster[1],
                         launch.grid[2] / launch.cluster[2]};
  const uint64_t cluster = Unflatten(machine.cluster, clusters)[axis];
  const uint64_t in_cluster = Unflatten(rank, launch.cluster)[axis];
  switch (special.what) {
    case Special::kBlockSize: return {launch.block[axis]};
    case Special::kBlock: return {(cluster * launch.cluster[axis]) + in_cluster};
    case Special::kGridSize: return {launch.grid[axis]};
    case Special::kLane: return {in_block % kWarpSize};
    case Special::kBlockInCluster: return {in_cluster};
    case Special::kClusterSize: return {launch.cluster[axis]};
    case Special::kCluster: return {cluster};
    case Special::kClusters: return {clusters[axis]};
    case Special::kRank: return {rank};
    case Special::kRanks: return {Volume(launch.cluster)};
    case Special::kDynamicShared: return {launch.shared_bytes};
    case Special::kLaneEqual: return {uint64_t{1} << lane};
    case Special::kLanesBelow: return {LowMask(lane)};
    case Special::kLanesUpTo: return {LowMask(lane + 1)};
    case Special::kLanesAbove: return {LowMask(32) ^ LowMask(lane + 1)};
    case Special::kLanesFrom: return {LowMask(32) ^ LowMask(lane)};
    default: return {0, ~uint64_t{0}};
  }
}

std::string DescribeRace(const Machine& machine, const Race& race, Access::Kind kind, bool global) {
  const Access& earlier = race.earlier;
  const Order& order = machine.order;
  const std::string access = Cat(kind == Access::kRead ? "a read" : "a write", " of ",
                                 global ? "global" : "shared", " memory ");
  const std::string other =
      Cat("the ", earlier.kind == Access::kRead ? "read" : "write", " of line ", earlier.line);
  if (race.only_unfenced)
    return Cat(access, "in the async proxy, with no fence.proxy.async after ", other);
  if (earlier.cluster != machine.cluster)
    return Cat("a race: ", access, "meets ", other, " in another block");
  if (order.QueueOf(earlier.event.actor) != kProgram)
    return Cat(access, "before the asynchronous work of line ", earlier.line,
               " is known to have completed");
  return Cat("a race: ", access, "with no barrier after ", other, " by thread ",
             order.ThreadOf(earlier.event.actor));
}

}  // namespace

bool IsAddress(uint64_t value, const Kernel& kernel, const std::vector<Region>& regions) {
  const uint64_t offset = (value & LowMask(32)) - kFirstOffset;
  if (value >> 32 == kSharedWindow >> 32) return std::cmp_less_equal(offset, kMostSharedBytes);
  if (value >> 32 == kLocalWindow >> 32) return std::cmp_less_equal(offset, kernel.local_bytes);
  if (value < kFirstRegion) return false;
  const uint64_t number = (value - kFirstRegion) >> kRegionShift;
  return number >= kernel.parameter_count && number < regions.size() &&
         value - RegionAddress(number) <= regions[number].cells.size();
}

absl::Status UndefinedAt(const Step& step, const std::string& what) {
  return absl::FailedPreconditionError(Cat("line ", step.line, ": undefined behaviour: ", what));
}

Machine::Machine(const Kernel& decoded, const Launch& launched, Strictness how,
                 std::vector<Region>& all_regions, Rehearsal& notes, uint32_t cluster_number)
    : kernel(decoded),
      launch(launched),
      strictness(how),
      regions(all_regions),
      report(notes),
      cluster(cluster_number),
      blocks(static_cast<int>(Volume(launch.cluster))),
      block_threads(static_cast<int>(Volume(launch.block))),
      threads(blocks * block_threads),
      registers(kernel.slots, threads),
      shared(blocks, {Cells(kernel.shared_bytes + launch.shared_bytes)}),
      local(kernel.local_bytes * threads),
      left_threads(threads),
      order(threads) {
  for (const Kernel::ConstantSlot& constant : kernel.constants) {
    std::fill_n(registers.Column(constant.slot), threads, constant.bits);
    registers.MarkAllPlain(constant.slot);
  }
  for (const Kernel::SpecialSlot& special : kernel.specials) {
    for (int thread = 0; thread < threads; ++thread)
      registers.Set(special.slot, thread, SpecialValue(special, *this, thread));
  }
}

int Machine::BlockOfAddress(uint64_t address, int thread) const {
  const int named = static_cast<int>((address & LowMask(32)) >> kRankShift);
  return named == 0 ? BlockOf(thread) : named - 1;
}

// The register may as well keep what it had.
Value Machine::UnderOpenGuard(const Step& step, int thread, const Value& fresh,
                              const Value& old) const {
  if (strictness != Strictness::kReference) return fresh;
  Value result = Read(step.guard, thread, 1).bits != 0 ? Either(fresh, old) : Either(old, fresh);
  result.unwritten = result.open != 0 && (result.unwritten || At(step.guard, thread).unwritten);
  return result;
}

void Machine::Fail(const Step& step, const absl::Status& error) {
  status.Update(WithContext(error, Cat("line ", step.line)));
}

void Machine::Undefined(const Step& step, const std::string& what) {
  if (status.ok()) status = UndefinedAt(step, what);
}

uint64_t Machine::Steering(const Step& step, const Slot& slot, int thread, const char* use) {
  const Value value = Read(slot, thread, slot.bits);
  if (value.open != 0 && strictness == Strictness::kReference) {
    if (value.unwritten) Undefined(step, Cat(use, " depends on a value that was never written"));
    Fail(step, absl::UnimplementedError(Cat(use, " depends on bits that the ISA leaves open")));
  }
  return value.bits;
}

Machine::Place Machine::Locate(const Step& step, StateSpace space, uint64_t address, int thread,
                               int64_t size, int64_t alignment, bool write) {
  if (space == StateSpace::kShared) address = kSharedWindow + (address & LowMask(32));
  if (space == StateSpace::kLocal || (space == StateSpace::kParam && address < kFirstRegion))
    address += kLocalWindow;
  Place place;
  Region* reached = nullptr;
  const char* name = "any buffer";
  if (address >= kFirstRegion) {
    const uint64_t number = (address - kFirstRegion) >> kRegionShift;
    if (number < regions.size()) {
      reached = &regions[number];
      Region& region = *reached;
      place = {region.cells, address - RegionAddress(number),
               true,         region.writable && region.may_race ? &region.shadow : nullptr,
               -1,           reached};
      if (write && !region.writable && place.at < region.cells.size())
        Undefined(step, "a store to read-only memory");
    }
  } else if (address >= kLocalWindow && space != StateSpace::kGlobal) {
    place = {std::span(local).subspan(thread * kernel.local_bytes, kernel.local_bytes),
             address - kLocalWindow - kFirstOffset};
    name = "local memory";
  } else if (address >= kSharedWindow && space != StateSpace::kGlobal) {
    const int block = BlockOfAddress(address, thread);
    if (block < blocks && address - kSharedWindow <= LowMask(32)) {
      place = InShared(block, (address & LowMask(kRankShift)) - kFirstOffset);
      reached = &shared[block];
    }
    name = "shared memory";
  }
  const auto access = [&] {
    return Cat("thread ", thread, write ? " writes " : " reads ", size, " bytes ");
  };
  if (place.at > place.memory.size() ||
      place.memory.size() - place.at < static_cast<size_t>(size)) {
    Undefined(step, Cat(access(), "outside ", name));
  } else if (address % alignment != 0) {
    Undefined(step, Cat(access(), "at an address that is no multiple of ", alignment));
  } else if (reached != nullptr) {
    reached->reach = std::max<size_t>(reached->reach, place.at + size);
  }
  return status.ok() ? place : Place{};
}

Machine::Place Machine::LocateAddress(const Step& step, int position, int thread, int64_t size,
                                      int64_t alignment, bool write) {
  const Address& address = step.addresses[position];
  return Locate(step, address.space,
                Steering(step, address.base, thread, "an address") + address.offset, thread, size,
                alignment, write);
}

bool Machine::Touch(const Step& step, const Place& place, size_t size, int thread,
                    Access::Kind kind, std::optional<Event> event) {
  if (place.shadow == nullptr) return true;
  const Access access{event.value_or(order.Now(thread)), kind, 0, step.line, cluster};
  const bool async_proxy = event && order.QueueOf(event->actor) != kAsyncCopies;
  const std::optional<Race> race =
      place.shadow->Add(place.at, size, access, thread, async_proxy, order);
  if (!race) return true;
  if (access.is_atomic() && race->earlier.is_atomic() && !race->only_unfenced) {
    // No race, but the result depends on which came first.
    for (Cell& cell : place.memory.subspan(place.at, size))
      cell = {cell.bits, 0xff, 0, cell.unwritten, true};
    return true;
  }
  if (strictness != Strictness::kReference) return false;
  if (step.mode == Mode::kStrong)
    Fail(step, absl::UnimplementedError(
                   "the emulator lacks synchronisation through volatile or relaxed accesses"));
  Undefined(step, Cat("in thread ", thread, ", ", DescribeRace(*this, *race, kind, place.global)));
  return false;
}

void Machine::CheckEnd() {
  for (int block = 0; block < blocks && strictness == Strictness::kReference; ++block) {
    if (shared[block].cells.empty()) return;
    // One thread takes in what any thread of the block knew at its end.
    const int first = block * block_threads;
    Gathering ends;
    for (int thread = first; thread < first + block_threads; ++thread) order.Release(thread, ends);
    order.Acquire(first, ends.Snapshot());
    const std::optional<Access> late = shared[block].shadow.Find([&](const Access& access) {
      return order.QueueOf(access.event.actor) != kAsyncCopies && !order.Knows(first, access.event);
    });
    if (late)
      Undefined({.line = late->line},
                "a block may end before this access of its shared memory has completed");
  }
}

void Machine::CheckOutput(const Step& step, const Place& place, size_t size) {
  if (!place.global || strictness != Strictness::kReference) return;
  for (const Cell& cell : place.memory.subspan(place.at, size)) {
    if (!cell.unwritten) continue;
    // In a user's kernel it may be padding. A verified program has no such value.
    if (kernel.has_records) Undefined(step, "a value that was never written reaches a buffer");
    if (report.stores_unwritten_at == 0) report.stores_unwritten_at = step.line;
  }
}

}  // namespace warpsmith
