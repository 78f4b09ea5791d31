// Instructions that the lanes of a warp run together, once all of them have come.
#pragma once

#include <array>
#include <bit>

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

struct Meeting {
  bool Has(uint64_t lane) const { return lane < kWarpSize && ((lanes >> lane) & 1) != 0; }
  // Lanes may meet at different copies of one instruction.
  const Step& step() const { return *steps[std::countr_zero(lanes)]; }

  template <typename Visitor>
  void ForEachLane(const Visitor& visit) const {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      if (Has(lane)) visit(lane, first_thread + lane, *steps[lane]);
    }
  }

  int first_thread = 0;
  uint32_t lanes = 0;
  std::array<const Step*, kWarpSize> steps = {};
};

void RunWarpStep(Machine& machine, const Meeting& meeting);

// Counts the predicates of a vote.
struct Tally {
  void Add(const Value& predicate);
  // `mode` is kAll, kAny, kUniform or kCount.
  Value Result(Mode mode) const;

  uint64_t voters = 0;
  uint64_t in_favour = 0;
  bool open = false;
  bool unwritten = false;
};

}  // namespace warpsmith
