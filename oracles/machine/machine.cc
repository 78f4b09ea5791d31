#include "oracles/machine/machine.h"

#include <bit>

#include "support/text.h"

namespace warpsmith::oracles {
namespace {

std::string DescribeRace(const Machine& machine, const Race& race, Access::Kind kind,
                         const Machine::Place& place) {
  const Access& earlier = race.earlier;
  const Order& order = machine.order;
  const std::string access =
      Cat(kind == Access::kRead ? "a read" : "a write", " of ",
          place.global ? "global" : (place.is_tensor_memory ? "tensor" : "shared"), " memory ");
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

// Keeps the first writes, and then ever fewer.
void NoteWrite(Machine& machine, const Machine::Place& place) {
  Visit& visit = (*machine.report.visits)[machine.report.instruction];
  const auto count = static_cast<uint64_t>(visit.writes++);
  if (count < Visit::kKeptWrites || std::has_single_bit(count))
    visit.written[(count < Visit::kKeptWrites ? count : std::bit_width(count)) %
                  Visit::kKeptWrites] = {place.region - machine.regions.data(), place.at};
}

constexpr Machine::Place kNowhere = {.memory = {}, .at = 1};

// Of a variable, only its own cells.
std::optional<Machine::Place> InLocal(Machine& machine, int thread, uint64_t address, int64_t size,
                                      bool write) {
  const auto cells =
      std::span(machine.local).subspan(thread * machine.local_bytes, machine.local_bytes);
  const uint64_t tag = address >> kLocalTagShift;
  if (tag == 0 || machine.local_variables == nullptr)
    return Machine::Place{cells, address - machine.first_local};
  const Variables& variables =
      tag > kLocalTags ? machine.stack_variables[thread] : *machine.local_variables;
  const std::optional<Variables::Reach> reach = variables.Find(address, size, write);
  if (!reach) return std::nullopt;
  return Machine::Place{cells.subspan(reach->start - kFirstOffset, reach->bytes), reach->at};
}

std::optional<Machine::Place> InShared(Machine& machine, int block, uint64_t address, int64_t size,
                                       bool write) {
  if (address >> kSharedTagShift == 0 || machine.shared_variables == nullptr)
    return machine.InShared(block, address - kFirstOffset);
  const std::optional<Variables::Reach> reach =
      machine.shared_variables->Find(address, size, write);
  if (!reach) return std::nullopt;
  return machine.InShared(block, reach->start + reach->at - kFirstOffset);
}

}  // namespace

absl::Status UndefinedAt(int line, const std::string& what) {
  return absl::FailedPreconditionError(
      line == 0 ? what : Cat("line ", line, ": undefined behaviour: ", what));
}

Machine::Machine(const ir::Launch& launched, Strictness how, std::vector<Region>& all_regions,
                 Rehearsal& notes, uint32_t cluster_number, int64_t static_shared_bytes,
                 int64_t frame_bytes)
    : launch(launched),
      strictness(how),
      regions(all_regions),
      report(notes),
      cluster(cluster_number),
      blocks(static_cast<int>(ir::Volume(launch.cluster))),
      block_threads(static_cast<int>(ir::Volume(launch.block))),
      threads(blocks * block_threads),
      shared(blocks, {Cells(static_shared_bytes + launch.shared_bytes)}),
      tensor_memory(blocks),
      local_bytes(frame_bytes),
      local(local_bytes * threads),
      order(threads) {}

void Machine::CheckEnd() {
  for (int block = 0; block < blocks && strictness == Strictness::kReference; ++block) {
    if (tensor_memory[block].taken != 0)
      status.Update(
          UndefinedAt(0, "undefined behaviour: a block ends with tensor memory allocated"));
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
      status.Update(UndefinedAt(
          late->line, "a block may end before this access of its shared memory has completed"));
  }
}

void MachineThread::Fail(const absl::Status& error) const {
  machine.status.Update(WithContext(error, line == 0 ? "" : Cat("line ", line)));
}

void MachineThread::Undefined(const std::string& what) const {
  if (machine.status.ok()) machine.status = UndefinedAt(line, what);
}

int MachineThread::BlockOfAddress(uint64_t address) const {
  const int named = static_cast<int>((address & LowMask(32)) >> kRankShift);
  if (named == 0) return block();
  return static_cast<int>(named ^ kHasRank);
}

Machine::Place MachineThread::Locate(uint64_t address, int64_t size, int64_t alignment, bool write,
                                     bool only_global) const {
  Machine::Place place;
  Region* reached = nullptr;
  const char* name = "any buffer";
  if (address >= kFirstRegion) {
    const uint64_t number = RegionAt(address);
    if (number < machine.regions.size()) {
      reached = &machine.regions[number];
      Region& region = *reached;
      place = {region.cells, address - RegionAddress(number),
               true,         region.writable && region.may_race ? &region.shadow : nullptr,
               -1,           reached};
      if (write && !region.writable && place.at < region.cells.size())
        Undefined("a store to read-only memory");
    }
  } else if (address >= kLocalWindow && !only_global) {
    const auto found = InLocal(machine, id, address - kLocalWindow, size, write);
    place = found.value_or(kNowhere);
    name = found ? "local memory" : "its variable or parameter in local memory";
  } else if (address >= kSharedWindow && !only_global) {
    const int owner = BlockOfAddress(address);
    name = "shared memory";
    if (owner < machine.blocks && address - kSharedWindow <= LowMask(32)) {
      const auto found = InShared(machine, owner, address & LowMask(kRankShift), size, write);
      place = found.value_or(kNowhere);
      reached = &machine.shared[owner];
      if (!found) name = "its variable in shared memory";
    }
  }
  const auto access = [&] {
    return Cat("thread ", id, write ? " writes " : " reads ", size, " bytes ");
  };
  if (place.at > place.memory.size() ||
      place.memory.size() - place.at < static_cast<size_t>(size)) {
    if (place.global && machine.status.ok())
      machine.report.missed = {place.region - machine.regions.data(), place.at + size};
    Undefined(Cat(access(), "outside ", name));
  } else if (address % alignment != 0) {
    Undefined(Cat(access(), "at an address that is no multiple of ", alignment));
  } else if (reached != nullptr) {
    reached->reach = std::max<size_t>(reached->reach, place.at + size);
    if (write && place.global && machine.report.visits != nullptr) NoteWrite(machine, place);
  }
  return machine.status.ok() ? place : Machine::Place{};
}

bool MachineThread::Touch(const Machine::Place& place, size_t size, Access::Kind kind,
                          std::optional<Event> event, bool is_strong, bool is_generic) const {
  if (place.shadow == nullptr) return true;
  const Order& order = machine.order;
  if (is_strong && machine.sample())
    kind = kind == Access::kRead ? Access::kStrongRead : Access::kOrderedAtomic;
  const Access access{event.value_or(order.Now(id)), kind, 0, line, machine.cluster};
  const bool async_proxy = event && !is_generic && order.QueueOf(event->actor) != kAsyncCopies;
  const std::optional<Race> race =
      place.shadow->Add(place.at, size, access, id, async_proxy, order);
  if (!race) return true;
  if (access.is_atomic() && race->earlier.is_atomic() && !race->only_unfenced) {
    // No race, but the result depends on which came first.
    if (machine.sample()) return true;
    for (Cell& cell : place.memory.subspan(place.at, size))
      cell = {cell.bits, 0xff, 0, cell.unwritten, true};
    return true;
  }
  if (machine.strictness != Strictness::kReference) return false;
  if (is_strong && !machine.sample())
    Fail(absl::UnimplementedError(
        "the emulator lacks synchronisation through volatile or relaxed accesses"));
  Undefined(Cat("in thread ", id, ", ", DescribeRace(machine, *race, kind, place)));
  return false;
}

void MachineThread::Acquire(const Machine::Place& place) const {
  if (place.shadow == nullptr || !machine.sample()) return;
  const Cell* cell = &place.memory[place.at];
  if (const auto found = machine.released.find(cell); found != machine.released.end())
    machine.order.Acquire(id, found->second.Snapshot());
  const auto cluster = machine.report.released_by.find(cell);
  if (cluster != machine.report.released_by.end() && cluster->second != machine.cluster)
    machine.order.AcquireEarlierClusters();
}

void MachineThread::Release(const Machine::Place& place, bool says_so) const {
  if (place.shadow == nullptr || !machine.sample() ||
      (!says_so && !machine.fenced_threads.contains(id)))
    return;
  machine.order.Release(id, machine.released[&place.memory[place.at]]);
  if (place.global) machine.report.released_by[&place.memory[place.at]] = machine.cluster;
}

void MachineThread::CheckOutput(const Machine::Place& place, size_t size) const {
  if (!place.global || machine.strictness != Strictness::kReference) return;
  for (const Cell& cell : place.memory.subspan(place.at, size)) {
    if (!cell.unwritten) continue;
    if (!machine.may_store_unwritten) Undefined("a value that was never written reaches a buffer");
    if (machine.report.stores_unwritten_at == 0) machine.report.stores_unwritten_at = line;
  }
}

}  // namespace warpsmith::oracles
