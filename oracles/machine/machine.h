// The memory of one cluster while it runs, and the order of what its threads do there.
//
// The first error sticks and ends the run, so an instruction can go on through its threads
// regardless.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "oracles/machine/memory.h"
#include "oracles/machine/rehearsal.h"
#include "oracles/machine/shadow.h"
#include "oracles/machine/variables.h"

namespace warpsmith::oracles {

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

// Of one block.
struct TensorMemory {
  std::vector<Region> lanes;
  uint32_t taken = 0;                        // A bit for each unit of columns.
  std::map<uint32_t, uint32_t> allocations;  // The columns of each, by its first.
  uint32_t most_columns = UINT32_MAX;        // That the next may have.
  bool is_relinquished = false;
};

absl::Status UndefinedAt(int line, const std::string& what);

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
    bool is_tensor_memory = false;
  };

  // `static_shared_bytes` are of a block, and `frame_bytes` of a thread.
  Machine(const ir::Launch& launched, Strictness how, std::vector<Region>& all_regions,
          Rehearsal& notes, uint32_t cluster_number, int64_t static_shared_bytes,
          int64_t frame_bytes);

  Place InShared(int block, size_t at) {
    return {shared[block].cells, at, false,
            shared[block].may_race ? &shared[block].shadow : nullptr, block};
  }
  bool is_alone() const { return threads == 1 && ir::Volume(launch.grid) == 1; }
  // The number of this execution, if the launch has samples.
  std::optional<int> sample() const {
    return launch.samples > 0 ? std::optional(report.sample) : std::nullopt;
  }
  // Call when all threads have ended.
  void CheckEnd();

  const ir::Launch& launch;
  Strictness strictness;
  bool may_store_unwritten = true;  // In a user's kernel it may be padding.
  std::vector<Region>& regions;     // Of global memory, as RegionAddress numbers them.
  Rehearsal& report;
  uint32_t cluster;
  int blocks;
  int block_threads;
  int threads;
  std::vector<Region> shared;  // One for each block.
  std::vector<TensorMemory> tensor_memory;
  int64_t local_bytes;  // Of each thread.
  Cells local;
  uint64_t first_local = kFirstOffset;  // The local address of the first of those bytes.
  // Machine code has no variables, and no tags in its addresses.
  const Variables* shared_variables = nullptr;
  const Variables* local_variables = nullptr;
  absl::flat_hash_map<int, Variables> stack_variables;  // By thread.
  Order order;
  absl::flat_hash_map<std::pair<int, size_t>, Mbarrier> mbarriers;  // By block and place.
  // What each block last saw in a tensor map that the kernel wrote.
  absl::flat_hash_map<std::pair<int, const Cell*>, Bytes> acquired_maps;
  bool maps_released = false;
  absl::flat_hash_map<const Cell*, Gathering> released;  // By atomics and strong stores.
  absl::flat_hash_set<int> fenced_threads;
  // Of each thread, the last ldmatrix. A warp runs it as one, so any lane may say that it is done.
  std::vector<Event> matrix_loads;
  int64_t progress = 0;  // How many barriers and phases have completed.
  absl::Status status;
};

// One thread as it runs one instruction. Its errors name the instruction's line, unless that is 0.
struct MachineThread {
  int block() const { return id / machine.block_threads; }
  int BlockOfAddress(uint64_t address) const;

  // `address` is generic. With `only_global`, shared and local memory are out of its reach.
  Machine::Place Locate(uint64_t address, int64_t size, int64_t alignment, bool write,
                        bool only_global = false) const;
  // Checks an access for races; `event` is given for one that is asynchronous, and a strong one is
  // volatile or relaxed. In one execution a race is no error, as compilers add harmless ones, but a
  // read that gives false has read garbage. A generic one needs no proxy fence.
  bool Touch(const Machine::Place& place, size_t size, Access::Kind kind,
             std::optional<Event> event = std::nullopt, bool is_strong = false,
             bool is_generic = false) const;
  // For an atomic or a strong access of a launch that has samples. A read learns what was released
  // there. A write releases if it says so, or follows a fence.
  void Acquire(const Machine::Place& place) const;
  void Release(const Machine::Place& place, bool says_so) const;
  // Call after writing there.
  void CheckOutput(const Machine::Place& place, size_t size) const;

  void Fail(const absl::Status& error) const;
  void Undefined(const std::string& what) const;

  Machine& machine;
  int id;
  int line;
};

}  // namespace warpsmith::oracles
