#include "oracles/emulator/async_steps.h"

#include <optional>

namespace warpsmith {
namespace {

using ptx::StateSpace;

Mbarrier* FindMbarrier(Machine& machine, const Step& step, const Machine::Place& place) {
  const auto found = machine.mbarriers.find(place.at);
  if (machine.status.ok() && place.memory.data() == machine.shared.data() &&
      found != machine.mbarriers.end())
    return &found->second;
  machine.Undefined(step, "an mbarrier is used before mbarrier.init");
  return nullptr;
}

void CompletePhaseIfDue(Mbarrier& barrier) {
  if (barrier.pending != 0 || barrier.bytes != 0) return;
  ++barrier.phase;
  barrier.pending = barrier.expected;
}

// The argument that the tensor map at operand 1 describes.
std::optional<size_t> FindTensor(Machine& machine, const Step& step, int thread) {
  const uint64_t address =
      machine.Steering(step, step.operands[1], thread, "an address") + step.map_offset;
  const Machine::Place map =
      machine.Locate(step, StateSpace::kGeneric, address, thread, kTensorMapBytes, 64, false);
  if (!machine.status.ok()) return std::nullopt;
  const uint64_t argument = LoadValue(map.memory, map.at + 8, 8).bits;
  const std::vector<Argument>& arguments = machine.launch.arguments;
  if (LoadValue(map.memory, map.at, 8).bits == kTensorMapMark && argument < arguments.size() &&
      arguments[argument].kind == Argument::kTensorMap) {
    return argument;
  }
  machine.Undefined(step, "a tensor copy through something that is no tensor map");
  return std::nullopt;
}

// Which element of the tensor the `number`th element of the box is, if it is inside.
std::optional<int64_t> ElementInTensor(const TensorShape& shape, const std::vector<int64_t>& corner,
                                       int64_t number) {
  int64_t element = 0;
  int64_t stride = 1;
  for (size_t i = 0; i < corner.size(); ++i) {
    const int64_t coordinate = corner[i] + (number % shape.box[i]);
    if (coordinate < 0 || coordinate >= shape.extents[i]) return std::nullopt;
    element += coordinate * stride;
    stride *= shape.extents[i];
    number /= shape.box[i];
  }
  return element;
}

std::vector<int64_t> ReadCorner(Machine& machine, const Step& step, int thread,
                                const TensorShape& shape) {
  const bool load = step.kind == Step::kTensorLoad;
  std::vector<int64_t> corner;
  for (size_t i = load ? 3 : 2; i < step.operands.size(); ++i) {
    corner.push_back(
        SignExtend(machine.Steering(step, step.operands[i], thread, "a coordinate"), 32));
    if (!load && corner.back() < 0)
      machine.Undefined(step, "a tensor store at a negative coordinate");
  }
  if (corner.size() != shape.extents.size()) {
    machine.Undefined(step, "a tensor copy and its map differ in rank");
  } else if (corner[0] * SizeOf(shape.element) % 16 != 0) {
    machine.Undefined(step, "a box does not start on a 16-byte boundary");
  }
  return corner;
}

}  // namespace

void UpdateMbarrier(Machine& machine, const Step& step, int thread) {
  const Machine::Place place = machine.LocateOperand(step, 0, thread, 8, true);
  const auto amount = static_cast<int64_t>(
      machine.Steering(step, step.operands[1], thread, "an mbarrier's count") & LowMask(32));
  if (step.kind == Step::kMbarrierInit) {
    machine.mbarriers[place.at] = {amount, amount};
    return;
  }
  Mbarrier* barrier = FindMbarrier(machine, step, place);
  if (barrier == nullptr) return;
  if (step.kind != Step::kMbarrierArrive) barrier->bytes += amount;
  if (step.kind != Step::kMbarrierExpect) {
    machine.Write(step, step.results[0], thread, {barrier->phase}, Type::kB64);
    barrier->pending -= step.kind == Step::kMbarrierArrive ? amount : 1;
    if (barrier->pending < 0) machine.Undefined(step, "more arrivals than an mbarrier expects");
  }
  CompletePhaseIfDue(*barrier);
}

bool TryMbarrierWait(Machine& machine, const Step& step, int thread) {
  const Mbarrier* barrier =
      FindMbarrier(machine, step, machine.LocateOperand(step, 0, thread, 8, false));
  const uint64_t phase = machine.Steering(step, step.operands[1], thread, "an mbarrier's phase");
  if (barrier == nullptr || ((barrier->phase ^ phase) & 1) == 0) return false;
  machine.Write(step, step.results[0], thread, {1}, Type::kPred);
  return true;
}

void CopyTensor(Machine& machine, const Step& step, int thread) {
  const bool load = step.kind == Step::kTensorLoad;
  const std::optional<size_t> argument = FindTensor(machine, step, thread);
  if (!argument) return;
  const TensorShape& shape = machine.launch.arguments[*argument].tensor;
  const std::vector<int64_t> corner = ReadCorner(machine, step, thread, shape);
  const uint64_t address =
      machine.Steering(step, step.operands[0], thread, "an address") + step.offset;
  const Machine::Place tile =
      machine.Locate(step, StateSpace::kShared, address, thread, shape.box_bytes(), 128, load);
  if (!machine.status.ok()) return;

  // Rows are whole 16-byte chunks and start on one, so a chunk is all inside or all outside.
  constexpr int kChunk = 16;
  const Cells zeros = KnownCells(Bytes(kChunk));
  const std::span<Cell> tensor = machine.regions[machine.kernel.regions.size() + *argument].cells;
  const int size = SizeOf(shape.element);
  for (int64_t done = 0; done < shape.box_bytes(); done += kChunk) {
    const std::optional<int64_t> element = ElementInTensor(shape, corner, done / size);
    const size_t at = element.value_or(0) * size;
    if (load) {
      CopyCells(element ? std::span<const Cell>(tensor) : zeros, at, tile.memory, tile.at + done,
                kChunk);
    } else if (element) {
      CopyCells(tile.memory, tile.at + done, tensor, at, kChunk);
      machine.CheckOutput(step, {tensor, at, true}, kChunk);
    }
  }
  if (!load) return;
  const uint64_t barrier_address =
      machine.Steering(step, step.operands[2], thread, "an address") + step.barrier_offset;
  Mbarrier* barrier =
      FindMbarrier(machine, step,
                   machine.Locate(step, StateSpace::kShared, barrier_address, thread, 8, 8, true));
  if (barrier == nullptr) return;
  barrier->bytes -= shape.box_bytes();  // Parts outside the tensor count too.
  CompletePhaseIfDue(*barrier);
}

}  // namespace warpsmith
