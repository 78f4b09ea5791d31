// Asynchronous copies. Each moves its bytes as it is issued, but is ordered only through its
// mbarrier or its group, so that touching them early is a race.
#pragma once

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

void CopyAsync(Machine& machine, const Step& step, int thread);
void CopyBulk(Machine& machine, const Step& step, int thread);
void CopyTensor(Machine& machine, const Step& step, int thread);

}  // namespace warpsmith
