// Mbarriers and TMA. A copy completes as it is issued, which is one of the legal orders.
#pragma once

#include "oracles/emulator/machine.h"

namespace warpsmith {

// Init, expect and arrive.
void UpdateMbarrier(Machine& machine, const Step& step, int thread);

// Whether the phase that `step` waits for is over, in which case its result is set. Otherwise the
// thread must wait: a wait in the emulator never times out.
bool TryMbarrierWait(Machine& machine, const Step& step, int thread);

void CopyTensor(Machine& machine, const Step& step, int thread);

}  // namespace warpsmith
