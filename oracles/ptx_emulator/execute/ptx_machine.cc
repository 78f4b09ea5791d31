#include "oracles/ptx_emulator/execute/ptx_machine.h"

#include "support/text.h"

namespace warpsmith::oracles {
namespace {

using ptx::StateSpace;
using Special = Kernel::Special;

ir::Dim3 Unflatten(uint32_t number, const ir::Dim3& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

ir::Value SpecialValue(Special what, int axis, const Machine& machine, int thread) {
  const ir::Launch& launch = machine.launch;
  const auto rank = static_cast<uint32_t>(thread / machine.block_threads);
  const auto in_block = static_cast<uint32_t>(thread % machine.block_threads);
  const int lane = static_cast<int>(in_block % ir::kWarpSize);
  if (what == Special::kThread) return {Unflatten(in_block, launch.block)[axis]};
  const ir::Dim3 clusters = {launch.grid[0] / launch.cluster[0], launch.grid[1] / launch.cluster[1],
                             launch.grid[2] / launch.cluster[2]};
  const uint64_t cluster = Unflatten(machine.cluster, clusters)[axis];
  const uint64_t in_cluster = Unflatten(rank, launch.cluster)[axis];
  switch (what) {
    case Special::kBlockSize: return {launch.block[axis]};
    case Special::kBlock: return {(cluster * launch.cluster[axis]) + in_cluster};
    case Special::kGridSize: return {launch.grid[axis]};
    case Special::kLane: return {in_block % ir::kWarpSize};
    case Special::kBlockInCluster: return {in_cluster};
    case Special::kClusterSize: return {launch.cluster[axis]};
    case Special::kCluster: return {cluster};
    case Special::kClusters: return {clusters[axis]};
    case Special::kRank: return {rank};
    case Special::kRanks: return {ir::Volume(launch.cluster)};
    case Special::kDynamicShared: return {launch.shared_bytes};
    case Special::kLaneEqual: return {uint64_t{1} << lane};
    case Special::kLanesBelow: return {LowMask(lane)};
    case Special::kLanesUpTo: return {LowMask(lane + 1)};
    case Special::kLanesAbove: return {LowMask(32) ^ LowMask(lane + 1)};
    case Special::kLanesFrom: return {LowMask(32) ^ LowMask(lane)};
    case Special::kOwnBlock: return {InBlock(0, rank)};
    case Special::kStack: return {kFirstOffset + machine.local_bytes - kStackBytes};
    default: return {0, ~uint64_t{0}};
  }
}

}  // namespace

PtxMachine::PtxMachine(const Kernel& decoded, const ir::Launch& launched, Strictness how,
                       std::vector<Region>& all_regions, Rehearsal& notes, uint32_t cluster_number)
    : Machine(launched, how, all_regions, notes, cluster_number, decoded.shared_bytes,
              decoded.local_bytes),
      kernel(decoded),
      registers(kernel.slots, threads),
      left_threads(threads) {
  may_store_unwritten = !kernel.has_records;  // A verified program has no such value.
  if (kernel.shared_variables.size() > 0) shared_variables = &kernel.shared_variables;
  local_variables = &kernel.local_variables;
  for (const auto& [bits, slot] : kernel.constants) {
    std::fill_n(registers.Column(slot.index), threads, bits);
    registers.MarkAllPlain(slot.index);
  }
  for (const auto& [special, slot] : kernel.specials) {
    for (int thread = 0; thread < threads; ++thread)
      registers.Set(slot.index, thread, SpecialValue(special.first, special.second, *this, thread));
  }
}

bool IsAddress(uint64_t value, const Kernel& kernel, const std::vector<Region>& regions) {
  if (value >> 32 == kSharedWindow >> 32)
    return (value & LowMask(32)) - kFirstOffset <=
           kMostSharedBytes + (kSharedTags << kSharedTagShift);
  if (value >> 32 == kLocalWindow >> 32)
    return std::cmp_less_equal((value & LowMask(kLocalTagShift)) - kFirstOffset,
                               kernel.local_bytes);
  if (value - kFirstFunction < (1 << 24)) return true;
  if (value < kFirstRegion) return false;
  const uint64_t number = RegionAt(value);
  return number >= kernel.parameter_count && number < regions.size() &&
         value - RegionAddress(number) <= regions[number].cells.size();
}

void PtxThread::KeepValue(const ir::Value& value, int width) const {
  const auto* compute = step.As<Step::Compute>();
  (*machine.report.values)[{line, (int64_t{machine.cluster} * machine.threads) + id}].push_back(
      {value.bits, value.open, width, compute != nullptr ? compute->op->outcomes : uint8_t{0}});
}

// The register may as well keep what it had.
ir::Value PtxThread::UnderOpenGuard(const ir::Value& fresh, const ir::Value& old) const {
  if (machine.strictness != Strictness::kReference) return fresh;
  ir::Value result = Read(step.guard, 1).bits != 0 ? Either(fresh, old) : Either(old, fresh);
  result.unwritten = result.open != 0 && (result.unwritten || At(step.guard).unwritten);
  return result;
}

uint64_t PtxThread::Steering(const Slot& slot, const char* use) const {
  const ir::Value value = Read(slot, slot.bits);
  if (value.open != 0 && machine.strictness == Strictness::kReference) {
    if (value.unwritten) Undefined(Cat(use, " depends on a value that was never written"));
    Fail(absl::UnimplementedError(Cat(use, " depends on bits that the ISA leaves open")));
  }
  return value.bits;
}

Machine::Place PtxThread::LocateIn(StateSpace space, uint64_t address, int64_t size,
                                   int64_t alignment, bool write) const {
  if (const uint64_t parameter = (address - kFirstShortParameter) / kShortParameterBytes;
      parameter < kernel.parameter_count &&
      IsOneOf(space, {StateSpace::kParam, StateSpace::kGeneric}))
    address = RegionAddress(parameter) + (address % kShortParameterBytes);
  if (space == StateSpace::kShared) address = kSharedWindow + (address & LowMask(32));
  if (space == StateSpace::kLocal || (space == StateSpace::kParam && address < kFirstRegion))
    address += kLocalWindow;
  return Locate(address, size, alignment, write, space == StateSpace::kGlobal);
}

}  // namespace warpsmith::oracles
