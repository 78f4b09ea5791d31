// Instructions that the lanes of a warp run together, once all of them have come.
#pragma once

#include <array>
#include <bit>

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

struct Meeting {
  bool Has(uint64_t lane) const { return lane < ir::kWarpSize && ((lanes >> lane) & 1) != 0; }
  PtxThread ThreadAt(int lane) const { return {machine, *steps[lane], first_thread + lane}; }
  PtxThread first() const { return ThreadAt(std::countr_zero(lanes)); }

  template <typename Visitor>
  void ForEachLane(const Visitor& visit) const {
    for (int lane = 0; lane < ir::kWarpSize; ++lane) {
      if (Has(lane)) visit(lane, ThreadAt(lane));
    }
  }

  PtxMachine& machine;
  int first_thread = 0;
  uint32_t lanes = 0;
  // Lanes may meet at different copies of one instruction.
  std::array<const Step*, ir::kWarpSize> steps = {};
};

// Whether lanes at these two steps meet. `a` is a collective.
bool AreOneInstruction(const Step& a, const Step& b);
void RunCollective(const Meeting& meeting);

}  // namespace warpsmith::oracles
