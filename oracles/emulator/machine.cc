#include "oracles/emulator/machine.h"

#include "ir/text.h"

namespace warpsmith {
namespace {

using ptx::StateSpace;

Value SpecialValue(const Kernel::SpecialSlot& special, const Launch& launch, const Dim3& block,
                   uint32_t thread) {
  const Dim3& size = launch.block;
  switch (special.what) {
    case Kernel::Special::kThread:
      return {Dim3{thread % size[0], thread / size[0] % size[1],
                   thread / size[0] / size[1]}[special.axis]};
    case Kernel::Special::kBlockSize: return {size[special.axis]};
    case Kernel::Special::kBlock: return {block[special.axis]};
    case Kernel::Special::kGridSize: return {launch.grid[special.axis]};
    case Kernel::Special::kLane: return {thread % 32};
    default: return {0, ~uint64_t{0}};
  }
}

}  // namespace

Machine::Machine(const Kernel& decoded, const Launch& launched, Strictness how,
                 std::vector<Region>& all_regions, const Dim3& block)
    : kernel(decoded),
      launch(launched),
      strictness(how),
      regions(all_regions),
      threads(static_cast<int>(Volume(launch.block))),
      registers(static_cast<size_t>(kernel.slots) * threads,
                Value{0xcdcdcdcdcdcdcdcd, ~uint64_t{0}, 0, true}),
      shared(kernel.shared_bytes + launch.shared_bytes),
      local(kernel.local_bytes * threads) {
  for (int thread = 0; thread < threads; ++thread) {
    for (const Kernel::ConstantSlot& constant : kernel.constants)
      At({constant.slot}, thread) = {constant.bits};
    for (const Kernel::SpecialSlot& special : kernel.specials)
      At({special.slot}, thread) = SpecialValue(special, launch, block, thread);
  }
}

// The register may as well keep what it had.
Value Machine::UnderOpenGuard(const Step& step, int thread, const Value& fresh, const Value& old) {
  if (strictness != Strictness::kReference) return fresh;
  Value result = Read(step.guard, thread, 1).bits != 0 ? Either(fresh, old) : Either(old, fresh);
  result.unwritten = result.open != 0 && (result.unwritten || At(step.guard, thread).unwritten);
  return result;
}

void Machine::Fail(const Step& step, const absl::Status& error) {
  status.Update(WithContext(error, Cat("line ", step.line)));
}

void Machine::Undefined(const Step& step, const std::string& what) {
  if (status.ok()) Fail(step, absl::FailedPreconditionError("undefined behaviour: " + what));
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
  const char* name = "any buffer";
  if (address >= kFirstRegion) {
    const uint64_t number = (address - kFirstRegion) >> kRegionShift;
    if (number < regions.size())
      place = {regions[number].cells, address - RegionAddress(number), true};
    if (number < regions.size() && write && !regions[number].writable)
      Undefined(step, "a store to read-only memory");
  } else if (address >= kLocalWindow && space != StateSpace::kGlobal) {
    place = {std::span(local).subspan(thread * kernel.local_bytes, kernel.local_bytes),
             address - kLocalWindow - kFirstOffset};
    name = "local memory";
  } else if (address >= kSharedWindow && space != StateSpace::kGlobal) {
    place = {shared, address - kSharedWindow - kFirstOffset};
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
  }
  return status.ok() ? place : Place{};
}

Machine::Place Machine::LocateOperand(const Step& step, int position, int thread, int64_t size,
                                      bool write) {
  const uint64_t address =
      Steering(step, step.operands[position], thread, "an address") + step.offset;
  return Locate(step, step.space, address, thread, size, step.kind == Step::kCopyLocal ? 1 : size,
                write);
}

void Machine::CheckOutput(const Step& step, const Place& place, size_t size) {
  if (!place.global || strictness != Strictness::kReference) return;
  for (const Cell& cell : place.memory.subspan(place.at, size)) {
    if (cell.unwritten) Undefined(step, "a value that was never written reaches a buffer");
  }
}

}  // namespace warpsmith
