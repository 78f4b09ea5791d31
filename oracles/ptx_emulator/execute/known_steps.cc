// The common steps again, for threads in which no bit is open. Those are most of the emulator's
// work, so what a step has in common is worked out once, and only the bits are carried.

#include <algorithm>
#include <array>

#include "oracles/ptx_emulator/execute/steps.h"

namespace warpsmith::oracles {
namespace {

constexpr size_t kMostParts = 4;

bool AreSimple(std::span<const Slot> slots) {
  return slots.size() <= kMostParts && std::ranges::none_of(slots, [](const Slot& slot) {
           return !slot.exists() || slot.negated;
         });
}

std::array<uint64_t*, kMostParts> ColumnsOf(PtxMachine& machine, std::span<const Slot> slots) {
  std::array<uint64_t*, kMostParts> columns{};
  for (size_t i = 0; i < slots.size(); ++i) columns[i] = machine.registers.Column(slots[i].index);
  return columns;
}

// Gives the threads in which all that the step reads is plain. The others go to `slow_threads`.
Threads Sift(PtxMachine& machine, const Step& step, std::span<const Slot> sources, Threads threads,
             const Slot& base = {}) {
  const Registers& registers = machine.registers;
  absl::InlinedVector<int, kMostParts + 2> doubtful;
  const auto note = [&](const Slot& slot) {
    if (slot.exists() && !registers.IsAllPlain(slot.index)) doubtful.push_back(slot.index);
  };
  note(step.guard);
  for (const Slot& slot : sources) note(slot);
  note(base);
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
void Finish(PtxMachine& machine, std::span<const Slot> results, Threads threads, Threads left) {
  if (left.empty()) {
    for (const Slot& slot : results) machine.registers.MarkPlain(slot.index, threads);
    return;
  }
  machine.slow_threads.insert(machine.slow_threads.end(), left.begin(), left.end());
  for (const int& thread : threads) {
    if (!left.empty() && left.front() == thread) {
      left = left.subspan(1);
      continue;
    }
    for (const Slot& slot : results) machine.registers.MarkPlain(slot.index, {&thread, 1});
  }
}

// Calls `access` with the memory and the place that each thread reaches, where no thread can race.
// It leaves the others, and those for which `access` gives false. It does not keep a region's
// reach, which only the launch of a foreign kernel needs.
template <typename Access>
void ForEachPlace(PtxMachine& machine, const Step& step, const Address address,
                  std::span<const Slot> results, Threads threads, int64_t bytes,
                  const Access& access) {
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
      const Machine::Place place =
          PtxThread(machine, step, thread)
              .LocateIn(address.space, where, bytes, bytes, step.Is<Step::Store>());
      is_watched = place.shadow != nullptr || place.memory.empty();
      thread_stride = place.global || is_watched ? 0 : machine.local_bytes;
      memory = place.memory.data() - (thread * thread_stride);
      start = where - place.at;
      last = place.memory.size() - bytes;
    }
    if (is_watched ||
        !access(thread, std::span(memory + (thread * thread_stride), last + bytes), where - start))
      *left++ = thread;
  }
  Finish(machine, results, threads, {machine.left_threads.data(), left});
}

template <int Size>
void RunKnownLoad(PtxMachine& machine, const Step& step, const Step::Load& load, Threads threads) {
  const auto results = ColumnsOf(machine, load.results);
  const size_t count = load.results.size();
  const auto read = [&](int thread, std::span<const Cell> memory, size_t at) {
    std::array<uint64_t, kMostParts> parts{};
    unsigned open = 0;
    for (size_t i = 0; i < count; ++i) {
      for (int byte = 0; byte < Size; ++byte, ++at) {
        parts[i] |= uint64_t{memory[at].bits} << (8 * byte);
        open |= memory[at].open;
      }
    }
    for (size_t i = 0; i < count && open == 0; ++i)
      results[i][thread] = Extend({parts[i]}, load.type, load.results[i].bits).bits;
    return open == 0;
  };
  ForEachPlace(machine, step, load.address, load.results, threads,
               Size * static_cast<int64_t>(count), read);
}

template <int Size>
void RunKnownStore(PtxMachine& machine, const Step& step, const Step::Store& store,
                   Threads threads) {
  const auto values = ColumnsOf(machine, store.values);
  const size_t count = store.values.size();
  const auto write = [&](int thread, std::span<Cell> memory, size_t at) {
    CutNansAt(memory, at);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t bits = values[i][thread];
      for (int byte = 0; byte < Size; ++byte)
        memory[at++] = KnownCell(static_cast<uint8_t>(bits >> (8 * byte)), true);
    }
    return true;
  };
  ForEachPlace(machine, step, store.address, {}, threads, Size * static_cast<int64_t>(count),
               write);
}

Threads RunKnown(PtxMachine& machine, const Step& step, const Step::Repack& repack,
                 Threads threads) {
  const auto& [sources, results, type] = repack;
  if (!AreSimple(sources) || !AreSimple(results)) return threads;
  threads = Sift(machine, step, sources, threads);
  const auto from = ColumnsOf(machine, sources);
  const auto to = ColumnsOf(machine, results);
  const int from_count = static_cast<int>(sources.size());
  const int to_count = static_cast<int>(results.size());
  const int from_bits = Bits(type) / from_count;
  const int to_bits = Bits(type) / to_count;
  for (const int thread : threads) {
    uint64_t whole = 0;
    for (int i = 0; i < from_count; ++i)
      whole |= (from[i][thread] & LowMask(from_bits)) << (i * from_bits);
    for (int i = 0; i < to_count; ++i) to[i][thread] = (whole >> (i * to_bits)) & LowMask(to_bits);
  }
  Finish(machine, results, threads, {});
  return machine.slow_threads;
}

bool IsFreeOfRaces(const PtxMachine& machine, const Address& address) {
  // With leeway, even a known value in memory says whether it may be fused.
  return machine.kernel.has_records && !machine.kernel.has_leeway &&
         address.space != ptx::StateSpace::kShared;
}

Threads RunKnown(PtxMachine& machine, const Step& step, const Step::Compute& compute,
                 Threads threads) {
  const ir::Op& op = *compute.op;
  const std::span<const Slot> sources = compute.operands;
  const std::span<const Slot> result(&compute.result, 1);
  const bool extends = IsSigned(op.result) && compute.result.bits > Bits(op.result);
  if (!AreSimple(sources) || !AreSimple(result) || compute.second != Step::Compute::kNone ||
      extends || sources.empty() || compute.has_leeway())
    return threads;
  threads = Sift(machine, step, sources, threads);
  ir::Columns columns{.threads = threads,
                      .results = machine.registers.Column(compute.result.index),
                      .open_threads = machine.left_threads.data()};
  for (int i = 0; i < ir::kMaxOperands; ++i) {
    columns.operands[i] = machine.registers.Column(sources[i < op.arity() ? i : 0].index);
    columns.masks[i] = i < op.arity() ? LowMask(Bits(op.operands[i])) : 0;
  }
  Finish(machine, result, threads, Threads(machine.left_threads).first(op.meaning(op, columns)));
  return machine.slow_threads;
}

Threads RunKnown(PtxMachine& machine, const Step& step, const Step::Load& load, Threads threads) {
  if (!IsFreeOfRaces(machine, load.address) || !AreSimple(load.results)) return threads;
  constexpr std::array kLoads = {RunKnownLoad<1>, RunKnownLoad<2>, RunKnownLoad<4>,
                                 RunKnownLoad<8>};
  kLoads[std::countr_zero<unsigned>(SizeOf(load.type))](
      machine, step, load, Sift(machine, step, {}, threads, load.address.base));
  return machine.slow_threads;
}

Threads RunKnown(PtxMachine& machine, const Step& step, const Step::Store& store, Threads threads) {
  if (!IsFreeOfRaces(machine, store.address) || !AreSimple(store.values)) return threads;
  constexpr std::array kStores = {RunKnownStore<1>, RunKnownStore<2>, RunKnownStore<4>,
                                  RunKnownStore<8>};
  kStores[std::countr_zero<unsigned>(SizeOf(store.type))](
      machine, step, store, Sift(machine, step, store.values, threads, store.address.base));
  return machine.slow_threads;
}

}  // namespace

Threads RunKnownStep(PtxMachine& machine, const Step& step, Threads threads) {
  if (!machine.kernel.takes_shortcuts) return threads;
  if (const auto* op = step.As<Step::Compute>()) return RunKnown(machine, step, *op, threads);
  if (const auto* load = step.As<Step::Load>()) return RunKnown(machine, step, *load, threads);
  if (const auto* store = step.As<Step::Store>()) return RunKnown(machine, step, *store, threads);
  if (const auto* move = step.As<Step::Repack>()) return RunKnown(machine, step, *move, threads);
  return threads;
}

}  // namespace warpsmith::oracles
