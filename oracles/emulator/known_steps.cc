#include "oracles/emulator/known_steps.h"

#include <algorithm>
#include <array>
#include <new>

namespace warpsmith {
namespace {

constexpr size_t kMostParts = 4;

// The rows of some slots in the register file.
class Rows {
 public:
  Rows(Machine& machine, std::span<const Slot> slots) : count_(static_cast<int>(slots.size())) {
    for (int i = 0; i < count_; ++i) rows_[i] = &machine.At(slots[i], 0);
  }

  int size() const { return count_; }
  uint64_t BitsOf(int i, int thread) const { return rows_[i][thread].bits; }
  bool AreKnown(int thread) const {
    uint64_t open = 0;
    for (int i = 0; i < count_; ++i) open |= rows_[i][thread].open;
    return open == 0;
  }
  // In place, as copying a whole Value would stall on its narrow fields.
  void Set(int i, int thread, uint64_t bits) const { new (&rows_[i][thread]) Value{bits}; }

 private:
  std::array<Value*, kMostParts> rows_{};
  int count_;
};

bool ArePlain(std::span<const Slot> slots) {
  return slots.size() <= kMostParts && std::ranges::none_of(slots, [](const Slot& slot) {
           return slot.index < 0 || slot.negated;
         });
}

// `run` says whether it could.
template <typename Run>
std::span<const int> ForKnown(Machine& machine, const Step& step, std::span<const int> threads,
                              std::vector<int>& rest, const Run& run) {
  const Value* guards = step.guard.index >= 0 ? &machine.At(step.guard, 0) : nullptr;
  rest.clear();
  for (const int thread : threads) {
    if ((guards != nullptr && guards[thread].open != 0) || !run(thread)) rest.push_back(thread);
  }
  return rest;
}

template <int Arity>
std::span<const int> RunKnownOp(Machine& machine, const Step& step, std::span<const int> threads,
                                std::vector<int>& rest) {
  const Op& op = *step.op;
  std::array<const Value*, Arity> rows{};
  std::array<uint64_t, Arity> masks{};
  for (int i = 0; i < Arity; ++i) {
    rows[i] = &machine.At(step.operands[i], 0);
    masks[i] = LowMask(Bits(op.operands[i]));
  }
  Value* results = &machine.At(step.results[0], 0);
  std::array<Value, kMaxOperands> in;
  const Value* last = nullptr;  // The result for `in`, if it is known. Many operands are uniform.
  return ForKnown(machine, step, threads, rest, [&](int thread) {
    uint64_t open = 0;
    for (int i = 0; i < Arity; ++i) open |= rows[i][thread].open;
    if (open != 0) return false;
    uint64_t changes = 0;
    for (int i = 0; i < Arity; ++i) {
      const uint64_t bits = rows[i][thread].bits & masks[i];
      changes |= bits ^ std::exchange(in[i].bits, bits);
    }
    if (changes == 0 && last != nullptr) {
      new (&results[thread]) Value{last->bits};
    } else {
      last = new (&results[thread]) Value(op.meaning(op, in.data()));
      if (last->open != 0) last = nullptr;
    }
    return true;
  });
}

// Finds where each thread's access lands, for memory in which no thread can race. It does not keep
// a region's reach, which only the launch of a foreign kernel needs.
class QuickPlace {
 public:
  QuickPlace(Machine& machine, const Step& step, int64_t bytes, bool write)
      : machine_(machine),
        step_(step),
        address_(step.addresses[0]),
        bases_(&machine.At(address_.base, 0)),
        bytes_(bytes),
        write_(write) {}

  // False if it takes the whole check.
  bool Find(int thread) {
    if (bases_[thread].open != 0 || is_watched_) return false;
    const uint64_t address = (bases_[thread].bits & LowMask(address_.base.bits)) + address_.offset;
    place.at = address - start_;
    // Within a buffer that one thread has reached, the others need only stay in bounds.
    if (place.global && place.at <= last_ && (address & (bytes_ - 1)) == 0) return true;
    place = machine_.Locate(step_, address_.space, address, thread, bytes_, bytes_, write_);
    is_watched_ = place.shadow != nullptr || place.memory.empty();
    start_ = address - place.at;
    last_ = place.memory.size() - bytes_;
    return !is_watched_;
  }

  Machine::Place place;

 private:
  Machine& machine_;
  const Step& step_;
  const Address& address_;
  const Value* bases_;
  uint64_t bytes_;
  bool write_;
  bool is_watched_ = false;
  uint64_t start_ = 0;
  size_t last_ = 0;
};

std::span<const int> RunKnownLoad(Machine& machine, const Step& step, std::span<const int> threads,
                                  std::vector<int>& rest) {
  const Rows results(machine, step.results);
  const int size = SizeOf(step.type);
  const int bytes = size * results.size();
  QuickPlace quick(machine, step, bytes, false);
  return ForKnown(machine, step, threads, rest, [&](int thread) {
    if (!quick.Find(thread)) return false;
    const std::span<const Cell> cells = quick.place.memory.subspan(quick.place.at, bytes);
    if (std::ranges::any_of(cells, &Cell::open)) return false;
    for (int i = 0; i < results.size(); ++i) {
      uint64_t bits = 0;
      for (int byte = size; byte-- > 0;) bits = (bits << 8) | cells[(i * size) + byte].bits;
      results.Set(i, thread, Extend({bits}, step.type, step.results[i].bits).bits);
    }
    return true;
  });
}

std::span<const int> RunKnownStore(Machine& machine, const Step& step, std::span<const int> threads,
                                   std::vector<int>& rest) {
  const Rows values(machine, step.operands);
  const int size = SizeOf(step.type);
  QuickPlace quick(machine, step, int64_t{size} * values.size(), true);
  return ForKnown(machine, step, threads, rest, [&](int thread) {
    if (!values.AreKnown(thread) || !quick.Find(thread)) return false;
    CutNansAt(quick.place.memory, quick.place.at);
    Cell* cell = &quick.place.memory[quick.place.at];
    for (int i = 0; i < values.size(); ++i) {
      uint64_t bits = values.BitsOf(i, thread);
      for (int byte = 0; byte < size; ++byte, bits >>= 8)
        *cell++ = {static_cast<uint8_t>(bits), 0, 0, false, true};
    }
    return true;
  });
}

std::span<const int> RunKnownPacking(Machine& machine, const Step& step,
                                     std::span<const int> threads, std::vector<int>& rest) {
  const Rows from(machine, step.operands);
  const Rows to(machine, step.results);
  const int from_bits = Bits(step.type) / from.size();
  const int to_bits = Bits(step.type) / to.size();
  return ForKnown(machine, step, threads, rest, [&](int thread) {
    if (!from.AreKnown(thread)) return false;
    uint64_t whole = 0;
    for (int i = 0; i < from.size(); ++i)
      whole |= (from.BitsOf(i, thread) & LowMask(from_bits)) << (i * from_bits);
    for (int i = 0; i < to.size(); ++i)
      to.Set(i, thread, (whole >> (i * to_bits)) & LowMask(to_bits));
    return true;
  });
}

}  // namespace

std::span<const int> RunKnownStep(Machine& machine, const Step& step, std::span<const int> threads,
                                  std::vector<int>& rest) {
  // With leeway, even a known value says whether it may be fused.
  if (machine.kernel.has_leeway || !ArePlain(step.operands) || !ArePlain(step.results))
    return threads;
  switch (step.kind) {
    case Step::kOp: {
      constexpr std::array kByArity = {RunKnownOp<1>, RunKnownOp<2>, RunKnownOp<3>, RunKnownOp<4>};
      const Op& op = *step.op;
      const bool extends = IsSigned(op.result) && step.results[0].bits > Bits(op.result);
      return step.results.size() > 1 || extends || op.arity() == 0
                 ? threads
                 : kByArity[op.arity() - 1](machine, step, threads, rest);
    }
    case Step::kLoad:
      return machine.kernel.has_records ? RunKnownLoad(machine, step, threads, rest) : threads;
    case Step::kStore:
      return machine.kernel.has_records ? RunKnownStore(machine, step, threads, rest) : threads;
    case Step::kPack:
    case Step::kUnpack: return RunKnownPacking(machine, step, threads, rest);
    default: return threads;
  }
}

}  // namespace warpsmith
