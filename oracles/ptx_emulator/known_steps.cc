#include "oracles/ptx_emulator/known_steps.h"

#include <algorithm>
#include <array>

namespace warpsmith {
namespace {

constexpr size_t kMostParts = 4;

using Threads = std::span<const int>;

bool AreSimple(std::span<const Slot> slots) {
  return slots.size() <= kMostParts && std::ranges::none_of(slots, [](const Slot& slot) {
           return slot.index < 0 || slot.negated;
         });
}

std::array<uint64_t*, kMostParts> ColumnsOf(Machine& machine, std::span<const Slot> slots) {
  std::array<uint64_t*, kMostParts> columns{};
  for (size_t i = 0; i < slots.size(); ++i) columns[i] = machine.registers.Column(slots[i].index);
  return columns;
}

// Gives the threads in which all that the step reads is plain. The others go to `slow_threads`.
Threads Sift(Machine& machine, const Step& step, Threads threads) {
  const Registers& registers = machine.registers;
  absl::InlinedVector<int, kMostParts + 2> doubtful;
  const auto note = [&](const Slot& slot) {
    if (slot.index >= 0 && !registers.IsAllPlain(slot.index)) doubtful.push_back(slot.index);
  };
  note(step.guard);
  for (const Slot& slot : step.operands) note(slot);
  for (const Address& address : step.addresses) note(address.base);
  machine.slow_threads.clear();
  const auto is_plain_in_all = [&](int slot) {
    return std::ranges::all_of(threads,
                               [&](int thread) { return registers.IsPlain(slot, thread); });
  };
  if (std::ranges::all_of(doubtful, is_plain_in_all)) return threads;
  machine.quick_threads.clear();
  for (const int thread : threads) {
    const bool plain =
        std::ranges::all_of(doubtful, [&](int slot) { return registers.IsPlain(slot, thread); });
    (plain ? machine.quick_threads : machine.slow_threads).push_back(thread);
  }
  return machine.quick_threads;
}

// The step has written the bits of its results in `threads`, but for those that it left.
void Finish(Machine& machine, const Step& step, Threads threads, Threads left) {
  if (left.empty()) {
    for (const Slot& slot : step.results) machine.registers.MarkPlain(slot.index, threads);
    return;
  }
  machine.slow_threads.insert(machine.slow_threads.end(), left.begin(), left.end());
  for (const int& thread : threads) {
    if (!left.empty() && left.front() == thread) {
      left = left.subspan(1);
      continue;
    }
    for (const Slot& slot : step.results) machine.registers.MarkPlain(slot.index, {&thread, 1});
  }
}

void RunKnownOp(Machine& machine, const Step& step, Threads threads) {
  const Op& op = *step.op;
  Columns columns{.threads = threads,
                  .results = machine.registers.Column(step.results[0].index),
                  .open_threads = machine.left_threads.data()};
  for (int i = 0; i < kMaxOperands; ++i) {
    columns.operands[i] = machine.registers.Column(step.operands[i < op.arity() ? i : 0].index);
    columns.masks[i] = i < op.arity() ? LowMask(Bits(op.operands[i])) : 0;
  }
  Finish(machine, step, threads, Threads(machine.left_threads).first(op.meaning(op, columns)));
}

// Calls `access` with the memory and the place that each thread reaches, where no thread can race.
// It leaves the others, and those for which `access` gives false. It does not keep a region's
// reach, which only the launch of a foreign kernel needs.
template <typename Access>
void ForEachPlace(Machine& machine, const Step& step, Threads threads, int64_t bytes,
                  const Access& access) {
  const Address address = step.addresses[0];
  const uint64_t* bases = machine.registers.Column(address.base.index);
  const uint64_t mask = LowMask(address.base.bits);
  int* left = machine.left_threads.data();
  // Within memory that one thread has reached, the others need only stay in bounds.
  Cell* memory = nullptr;
  uint64_t start = 0;
  uint64_t last = 0;
  size_t thread_stride = 0;
  bool is_watched = false;
  for (const int thread : threads) {
    const uint64_t where = (bases[thread] & mask) + address.offset;
    if (!is_watched && (memory == nullptr || where - start > last || (where & (bytes - 1)) != 0)) {
      const Machine::Place place = machine.Locate(step, address.space, where, thread, bytes, bytes,
                                                  step.kind == Step::kStore);
      is_watched = place.shadow != nullptr || place.memory.empty();
      thread_stride = place.global || is_watched ? 0 : place.memory.size();
      memory = place.memory.data() - (thread * thread_stride);
      start = where - place.at;
      last = place.memory.size() - bytes;
    }
    if (is_watched ||
        !access(thread, std::span(memory + (thread * thread_stride), last + bytes), where - start))
      *left++ = thread;
  }
  Finish(machine, step, threads, {machine.left_threads.data(), left});
}

template <int Size>
void RunKnownLoad(Machine& machine, const Step& step, Threads threads) {
  const auto results = ColumnsOf(machine, step.results);
  const size_t count = step.results.size();
  const auto load = [&](int thread, std::span<const Cell> memory, size_t at) {
    std::array<uint64_t, kMostParts> parts{};
    unsigned open = 0;
    for (size_t i = 0; i < count; ++i) {
      for (int byte = 0; byte < Size; ++byte, ++at) {
        parts[i] |= uint64_t{memory[at].bits} << (8 * byte);
        open |= memory[at].open;
      }
    }
    for (size_t i = 0; i < count && open == 0; ++i)
      results[i][thread] = Extend({parts[i]}, step.type, step.results[i].bits).bits;
    return open == 0;
  };
  ForEachPlace(machine, step, threads, Size * static_cast<int64_t>(count), load);
}

template <int Size>
void RunKnownStore(Machine& machine, const Step& step, Threads threads) {
  const auto values = ColumnsOf(machine, step.operands);
  const size_t count = step.operands.size();
  const auto store = [&](int thread, std::span<Cell> memory, size_t at) {
    CutNansAt(memory, at);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t bits = values[i][thread];
      for (int byte = 0; byte < Size; ++byte)
        memory[at++] = KnownCell(static_cast<uint8_t>(bits >> (8 * byte)), true);
    }
    return true;
  };
  ForEachPlace(machine, step, threads, Size * static_cast<int64_t>(count), store);
}

void RunKnownPacking(Machine& machine, const Step& step, Threads threads) {
  const auto from = ColumnsOf(machine, step.operands);
  const auto to = ColumnsOf(machine, step.results);
  const int sources = static_cast<int>(step.operands.size());
  const int targets = static_cast<int>(step.results.size());
  const int from_bits = Bits(step.type) / sources;
  const int to_bits = Bits(step.type) / targets;
  for (const int thread : threads) {
    uint64_t whole = 0;
    for (int i = 0; i < sources; ++i)
      whole |= (from[i][thread] & LowMask(from_bits)) << (i * from_bits);
    for (int i = 0; i < targets; ++i) to[i][thread] = (whole >> (i * to_bits)) & LowMask(to_bits);
  }
  Finish(machine, step, threads, {});
}

using Runner = void (*)(Machine&, const Step&, Threads);

Runner RunnerOf(const Kernel& kernel, const Step& step) {
  if (!kernel.takes_shortcuts || !AreSimple(step.operands) || !AreSimple(step.results))
    return nullptr;
  switch (step.kind) {
    case Step::kOp: {
      const Op& op = *step.op;
      const bool extends = IsSigned(op.result) && step.results[0].bits > Bits(op.result);
      return step.results.size() > 1 || extends || op.arity() == 0 ? nullptr : RunKnownOp;
    }
    case Step::kLoad:
    case Step::kStore: {
      constexpr std::array kLoads = {RunKnownLoad<1>, RunKnownLoad<2>, RunKnownLoad<4>,
                                     RunKnownLoad<8>};
      constexpr std::array kStores = {RunKnownStore<1>, RunKnownStore<2>, RunKnownStore<4>,
                                      RunKnownStore<8>};
      if (!kernel.has_records || step.addresses[0].space == ptx::StateSpace::kShared)
        return nullptr;
      return (step.kind == Step::kLoad ? kLoads
                                       : kStores)[std::countr_zero<unsigned>(SizeOf(step.type))];
    }
    case Step::kPack:
    case Step::kUnpack: return RunKnownPacking;
    default: return nullptr;
  }
}

}  // namespace

Threads RunKnownStep(Machine& machine, const Step& step, Threads threads) {
  const Runner run = RunnerOf(machine.kernel, step);
  if (run == nullptr) return threads;
  run(machine, step, Sift(machine, step, threads));
  return machine.slow_threads;
}

}  // namespace warpsmith
