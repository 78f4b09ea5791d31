#include "oracles/ptx_emulator/copy_steps.h"

#include <functional>

#include "oracles/ptx_emulator/combine.h"
#include "oracles/ptx_emulator/map_steps.h"
#include "oracles/ptx_emulator/mbarrier_steps.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr uint64_t kNanFill = 0x7ff77ff77ff77ff7;

// How one copy moves each of its pieces.
struct Mover {
  void Move(const Machine::Place& from, const Machine::Place& to, size_t size) const {
    const bool sound = machine.Touch(step, from, size, thread, Access::kRead, reads);
    if (step.reduction == Reduction::kNone) {
      CopyCells(from.memory, from.at, to.memory, to.at, size);
    } else {
      for (size_t done = 0; done < size; done += SizeOf(type)) {
        CombineAt(to.After(done), step.reduction, type, op,
                  LoadValue(from.memory, from.at + done, SizeOf(type)));
      }
    }
    if (!sound) std::ranges::fill(to.memory.subspan(to.at, size), Cell{});
    machine.Touch(step, to, size, thread,
                  step.reduction == Reduction::kNone ? Access::kWrite
                                                     : Access::AtomicKind(step.reduction, type),
                  writes);
    machine.CheckOutput(step, to, size);
  }

  void Fill(const Machine::Place& to, size_t size, uint64_t pattern) const {
    for (size_t i = 0; i < size; ++i)
      StoreValue({pattern >> (8 * (i % 2))}, to.memory, to.at + i, 1);
    machine.Touch(step, to, size, thread, Access::kWrite, writes);
  }

  Machine& machine;
  const Step& step;
  int thread;
  Event reads;
  Event writes;
  Type type = Type::kU8;
  const Op* op = nullptr;
};

// Calls `copy` with the mover for each block that the bytes go to, and then completes them.
void Deliver(Machine& machine, const Step& step, int thread, int block, int64_t bytes,
             const std::function<void(Mover, int block)>& copy) {
  if (step.addresses.size() < 3) {
    copy({machine, step, thread, machine.order.Now(thread, kBulkReads),
          machine.order.Now(thread, kBulkWrites)},
         block);
    return;
  }
  if (block < 0)
    machine.Undefined(step, "a copy that completes on an mbarrier goes to shared memory");
  if (block < 0 || !machine.status.ok()) return;
  const bool multicast = step.mode == Mode::kMulticast;
  const uint64_t blocks =
      multicast
          ? machine.Steering(step, step.operands.back(), thread, "a multicast's mask") & 0xffff
          : uint64_t{1} << block;
  if (blocks >> machine.blocks != 0)
    machine.Undefined(step, "a multicast to a block outside the cluster");
  for (int rank = 0; rank < machine.blocks; ++rank) {
    if (((blocks >> rank) & 1) == 0) continue;
    Mbarrier* barrier = FindMbarrier(machine, step, 2, thread, multicast ? rank : -1);
    if (barrier == nullptr) return;
    copy({machine, step, thread, barrier->copies(), barrier->copies()}, rank);
    CompleteBytes(machine, *barrier, bytes);
  }
}

// To nearest even. Every NaN becomes the same one.
void RoundToTf32(const Machine::Place& place, int size) {
  for (int done = 0; done < size; done += 4) {
    Value value = LoadValue(place.memory, place.at + done, 4);
    value.bits = Format(Type::kF32).IsNan(value.bits)
                     ? 0x7fffe000
                     : (value.bits + 0xfff + ((value.bits >> 13) & 1)) & 0xffffe000;
    StoreValue({value.bits, value.open != 0 ? LowMask(32) : 0, 0, value.unwritten}, place.memory,
               place.at + done, 4);
  }
}

void MoveBox(const Mover& mover, const TensorMap& map, std::span<const int64_t> corner,
             const Machine::Place& tile) {
  Machine& machine = mover.machine;
  const TensorShape& shape = map.shape;
  const bool load = mover.step.kind == Step::kTensorLoad;
  for (const Chunk& chunk : ChunksOfBox(shape, corner)) {
    Machine::Place shared = tile;
    shared.at = Swizzled(kFirstOffset + tile.at + chunk.in_tile, shape.swizzle) - kFirstOffset;
    // A store writes all of a chunk that is partly inside.
    const int size = load || chunk.inside == 0 ? chunk.inside : kChunkBytes;
    if (size > 0) {
      const Machine::Place global =
          machine.Locate(mover.step, ptx::StateSpace::kGlobal, map.address + chunk.in_tensor,
                         mover.thread, size, kChunkBytes, !load);
      if (!machine.status.ok()) return;
      mover.Move(load ? global : shared, load ? shared : global, size);
    }
    if (load && shape.element == Type::kTf32) RoundToTf32(shared, size);
    if (load)
      mover.Fill(shared.After(size), kChunkBytes - size, shape.nan_fill != 0 ? kNanFill : 0);
  }
}

}  // namespace

void CopyAsync(Machine& machine, const Step& step, int thread) {
  int64_t kept = step.size;
  if (!step.operands.empty()) {
    kept = static_cast<int64_t>(machine.Steering(step, step.operands[0], thread, "a copy's size") &
                                LowMask(32));
    if (step.operands[0].bits == 1) kept = kept != 0 ? 0 : step.size;
  }
  if (kept > step.size) machine.Undefined(step, "cp.async reads more than it writes");
  const Machine::Place to = machine.LocateAddress(step, 0, thread, step.size, step.size, true);
  const Machine::Place from =
      kept == 0 ? Machine::Place{} : machine.LocateAddress(step, 1, thread, kept, step.size, false);
  if (!machine.status.ok()) return;
  const Event event = machine.order.Now(thread, kAsyncCopies);
  const Mover mover{machine, step, thread, event, event};
  if (kept > 0) mover.Move(from, to, kept);
  mover.Fill(to.After(kept), step.size - kept, 0);
}

void CopyBulk(Machine& machine, const Step& step, int thread) {
  const auto size = static_cast<int64_t>(
      machine.Steering(step, step.operands[0], thread, "a copy's size") & LowMask(32));
  if (size % kChunkBytes != 0) machine.Undefined(step, "a bulk copy's size is no multiple of 16");
  const Machine::Place to = machine.LocateAddress(step, 0, thread, size, kChunkBytes, true);
  const Machine::Place from = machine.LocateAddress(step, 1, thread, size, kChunkBytes, false);
  if (!machine.status.ok()) return;
  Deliver(machine, step, thread, to.block, size, [&](Mover mover, int block) {
    mover.type = step.type;
    mover.op = step.op;
    mover.Move(from, block < 0 ? to : machine.InShared(block, to.at), size);
  });
}

void CopyTensor(Machine& machine, const Step& step, int thread) {
  const bool load = step.kind == Step::kTensorLoad;
  const std::optional<TensorMap> map = ReadMap(machine, step, 1, thread);
  if (!map) return;
  const TensorShape& shape = map->shape;
  std::vector<int64_t> corner(step.operands.size() - (step.mode == Mode::kMulticast ? 1 : 0));
  for (size_t i = 0; i < corner.size(); ++i)
    corner[i] = SignExtend(machine.Steering(step, step.operands[i], thread, "a coordinate"), 32);
  if (step.im2col != shape.im2col() || step.size != shape.rank())
    machine.Undefined(step, "a tensor copy and its map differ in rank, or only one is im2col");
  if (const absl::Status start = CheckCorner(shape, corner, !load); !start.ok())
    machine.Undefined(step, Cat("this breaks the rule that ", start.message()));
  const Type type = shape.element == Type::kTf32 ? Type::kF32 : shape.element;
  const bool reduces = step.reduction != Reduction::kNone;
  if (reduces && !CopyReduces(step.reduction, type))
    machine.Undefined(
        step, Cat("the ISA has no tensor copy that can ", Name(step.reduction), " ", Name(type)));
  const Machine::Place tile = machine.LocateAddress(step, 0, thread, shape.tile_bytes(), 128, load);
  if (!machine.status.ok()) return;
  // Parts outside the tensor count too.
  Deliver(machine, step, thread, tile.block, shape.box_bytes(), [&](Mover mover, int block) {
    mover.type = type;
    if (reduces) mover.op = CombiningOp(step.reduction, type, shape.ftz != 0);
    MoveBox(mover, *map, corner, machine.InShared(block, tile.at));
  });
}

}  // namespace warpsmith
