// The registers and memory of one cluster while it runs.
//
// The first error sticks and ends the run, so a step can go on through its threads regardless.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "oracles/machine/shadow.h"
#include "oracles/ptx_emulator/emulator.h"
#include "oracles/ptx_emulator/registers.h"

namespace warpsmith {

struct Region {
  Cells cells;
  bool writable = false;
  Shadow shadow = {};
  bool may_race = true;
  size_t reach = 0;                                   // The end of the furthest access.
  absl::flat_hash_set<size_t> stored_addresses = {};  // The places that were given one.
};

struct Mbarrier {
  // Of the copies that complete in this phase.
  Event copies() const { return {actor, static_cast<uint32_t>(phase + 1)}; }

  int64_t expected = 0;  // Arrivals in each phase.
  int64_t pending = 0;
  int64_t bytes = 0;  // Expected, less those that have come.
  uint64_t phase = 0;
  int actor = 0;
  Event initialised;
  Gathering arrived;
  Clock completed;
};

// Whether `value` points into a buffer or a variable, or into shared or local memory.
bool IsAddress(uint64_t value, const Kernel& kernel, const std::vector<Region>& regions);

absl::Status UndefinedAt(const Step& step, const std::string& what);

// Threads are numbered through the blocks of the cluster.
struct Machine {
  // Where an access landed. After an error, `memory` is empty.
  struct Place {
    Place After(size_t bytes) const { return {memory, at + bytes, global, shadow, block, region}; }

    std::span<Cell> memory;
    size_t at = 0;
    bool global = false;
    Shadow* shadow = nullptr;  // None where no thread can race with another.
    int block = -1;            // Whose shared memory it is.
    Region* region = nullptr;  // Of global memory.
  };

  Machine(const Kernel& decoded, const Launch& launched, Strictness how,
          std::vector<Region>& all_regions, Rehearsal& notes, uint32_t cluster_number);

  int BlockOf(int thread) const { return thread / block_threads; }
  int BlockOfAddress(uint64_t address, int thread) const;

  Value At(const Slot& slot, int thread) const { return registers.Get(slot.index, thread); }
  Value Read(const Slot& slot, int thread, int bits) const {
    Value value = Slice(At(slot, thread), 0, bits);
    if (slot.negated) value.bits ^= 1;
    return value;
  }
  // `value` is a `type`.
  void Write(const Step& step, const Slot& slot, int thread, const Value& value, Type type) {
    if (slot.index < 0) return;
    const Value extended = Extend(value, type, slot.bits);
    const bool is_sure = step.guard.index < 0 || At(step.guard, thread).open == 0;
    registers.Set(slot.index, thread,
                  is_sure ? extended : UnderOpenGuard(step, thread, extended, At(slot, thread)));
  }
  Value UnderOpenGuard(const Step& step, int thread, const Value& fresh, const Value& old) const;

  // The bits of a value that steers a thread, where `use` says how.
  uint64_t Steering(const Step& step, const Slot& slot, int thread, const char* use);
  Place Locate(const Step& step, ptx::StateSpace space, uint64_t address, int thread, int64_t size,
               int64_t alignment, bool write);
  // The same for the step's address number `position`.
  Place LocateAddress(const Step& step, int position, int thread, int64_t size, int64_t alignment,
                      bool write);
  Place InShared(int block, size_t at) {
    return {shared[block].cells, at, false, &shared[block].shadow, block};
  }
  // Checks an access for races; `event` is given for one that is asynchronous. In one execution a
  // race is no error, as compilers add harmless ones, but a read that gives false has read garbage.
  bool Touch(const Step& step, const Place& place, size_t size, int thread, Access::Kind kind,
             std::optional<Event> event = std::nullopt);
  // Call when all threads have ended.
  void CheckEnd();
  // Call after writing there.
  void CheckOutput(const Step& step, const Place& place, size_t size);

  void Fail(const Step& step, const absl::Status& error);
  void Undefined(const Step& step, const std::string& what);

  const Kernel& kernel;
  const Launch& launch;
  Strictness strictness;
  std::vector<Region>& regions;  // The kernel's, then one for each argument.
  Rehearsal& report;
  uint32_t cluster;
  int blocks;
  int block_threads;
  int threads;
  Registers registers;
  std::vector<Region> shared;  // One for each block.
  Cells local;
  // Room for RunKnownStep to sort the threads of a step.
  std::vector<int> quick_threads;
  std::vector<int> slow_threads;
  std::vector<int> left_threads;
  Order order;
  absl::flat_hash_map<std::pair<int, size_t>, Mbarrier> mbarriers;  // By block and place.
  // What each block last saw in a tensor map that the kernel wrote.
  absl::flat_hash_map<std::pair<int, const Cell*>, Bytes> acquired_maps;
  bool maps_released = false;
  int64_t progress = 0;  // How many barriers and phases have completed.
  absl::Status status;
};

}  // namespace warpsmith
