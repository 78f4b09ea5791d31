// An mbarrier of sm_90 or later, as the hardware keeps it. Compiled code builds and reads its bits.
#pragma once

#include "oracles/sass_emulator/execute/address.h"

namespace warpsmith::oracles::sass {

struct MbarrierChange {
  int64_t arrivals = 0;
  int64_t bytes = 0;   // More that are expected, or less those that have come.
  bool drops = false;  // Later phases expect fewer arrivals.
};

// Gives the state from before. `address` names a block of the cluster.
uint64_t ChangeMbarrier(const Step& step, int lane, uint64_t address, const MbarrierChange& change);

// The phase is the top bit, on sm_80 too.
uint64_t LoadMbarrier(const Step& step, const Machine::Place& place);
void StoreMbarrier(const Machine::Place& place, uint64_t state);

}  // namespace warpsmith::oracles::sass
