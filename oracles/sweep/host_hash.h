// The host's side of an exhaustive sweep, which is the whole cost of it.
#pragma once

#include <cstdint>

#include "ir/ops/op.h"

namespace warpsmith::oracles {

// An op as the hashing loop needs it. Ops with equal plans have equal hashes.
struct HashPlan {
  static constexpr uint64_t kChunkInputs = uint64_t{1} << 20;
  static HashPlan Of(const ir::Op& op);

  uint64_t inputs() const;
  uint64_t chunk_inputs() const;
  uint64_t chunks() const { return inputs() / chunk_inputs(); }
  uint64_t Operand(uint64_t index, int position) const;

  ir::Conversion conversion;
  std::array<ir::Op::Lane, 4> lanes = {};
  int lane_count = 0;
  int operand_bits = 0;
  uint64_t valid_bits = 0;  // Of an operand.
  uint64_t lane_mask = 0;   // Of one of its lanes.
  int fill_shift = 0;       // For cvt.pack's third operand, or 0.

  auto operator<=>(const HashPlan&) const = default;
};

// The sum of HashTerm over the results of one chunk, with the widest vectors that this CPU has.
uint64_t HashChunk(const HashPlan& plan, uint64_t chunk);

// Each is built with its own instruction set. `count` is a power of two from 8 up, and divides
// `first`.
uint64_t HashPortably(const HashPlan& plan, uint64_t first, uint64_t count);
uint64_t HashWithAvx2(const HashPlan& plan, uint64_t first, uint64_t count);
uint64_t HashWithAvx512(const HashPlan& plan, uint64_t first, uint64_t count);

}  // namespace warpsmith::oracles
