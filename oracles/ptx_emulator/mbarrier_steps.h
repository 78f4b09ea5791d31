// mbarrier objects: arrivals, byte counts and phases.
#pragma once

#include <string>

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

// All but the waits.
void RunMbarrierStep(Machine& machine, const Step& step, int thread);

// Says whether the phase has ended, and if so gives the thread its result.
bool TryMbarrierWait(Machine& machine, const Step& step, int thread);
// What the phase that the thread waits for still lacks, in words.
std::string DescribeWait(Machine& machine, const Step& step, int thread);

// The mbarrier at the step's address number `position`, or with `block`, at that place in another
// block. Null after an error.
Mbarrier* FindMbarrier(Machine& machine, const Step& step, int position, int thread,
                       int block = -1);
void CompleteBytes(Machine& machine, Mbarrier& barrier, int64_t bytes);

}  // namespace warpsmith
