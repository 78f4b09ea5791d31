// The registers and memory of one thread block while it runs.
//
// The first error sticks and ends the run, so a step can go on through its threads regardless.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "oracles/emulator/emulator.h"

namespace warpsmith {

struct Region {
  Cells cells;
  bool writable = false;
};

// What a tensor map holds in the emulator: this mark, then the number of its argument.
inline constexpr uint64_t kTensorMapMark = 0x70616d726f736e65;

struct Mbarrier {
  int64_t expected = 0;  // Arrivals in each phase.
  int64_t pending = 0;
  int64_t bytes = 0;  // Expected, less those that have come.
  uint64_t phase = 0;
};

struct Machine {
  // Where an access landed. After an error, `memory` is empty.
  struct Place {
    std::span<Cell> memory;
    size_t at = 0;
    bool global = false;
  };

  Machine(const Kernel& decoded, const Launch& launched, Strictness how,
          std::vector<Region>& all_regions, const Dim3& block);

  Value& At(const Slot& slot, int thread) {
    return registers[(static_cast<size_t>(slot.index) * threads) + thread];
  }
  Value Read(const Slot& slot, int thread, int bits) {
    Value value = Slice(At(slot, thread), 0, bits);
    if (slot.negated) value.bits ^= 1;
    return value;
  }
  // `value` is a `type`.
  void Write(const Step& step, const Slot& slot, int thread, const Value& value, Type type) {
    if (slot.index < 0) return;
    const Value extended = Extend(value, type, slot.bits);
    Value& old = At(slot, thread);
    old = step.guard.index < 0 || At(step.guard, thread).open == 0
              ? extended
              : UnderOpenGuard(step, thread, extended, old);
  }
  Value UnderOpenGuard(const Step& step, int thread, const Value& fresh, const Value& old);

  // The bits of a value that steers a thread, where `use` says how.
  uint64_t Steering(const Step& step, const Slot& slot, int thread, const char* use);
  Place Locate(const Step& step, ptx::StateSpace space, uint64_t address, int thread, int64_t size,
               int64_t alignment, bool write);
  // The same for the address in operand number `position`.
  Place LocateOperand(const Step& step, int position, int thread, int64_t size, bool write);
  // Call after writing there.
  void CheckOutput(const Step& step, const Place& place, size_t size);

  void Fail(const Step& step, const absl::Status& error);
  void Undefined(const Step& step, const std::string& what);

  const Kernel& kernel;
  const Launch& launch;
  Strictness strictness;
  std::vector<Region>& regions;  // The kernel's, then one for each argument.
  int threads;
  std::vector<Value> registers;
  Cells shared;
  Cells local;
  absl::flat_hash_map<size_t, Mbarrier> mbarriers;  // By place in `shared`.
  absl::Status status;
};

}  // namespace warpsmith
