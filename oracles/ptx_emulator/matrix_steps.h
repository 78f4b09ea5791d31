// ldmatrix, stmatrix, movmatrix, mma and one warp's quarter of a wgmma.
//
// The ISA leaves the order and rounding of a tensor core's sums open, so an element of the result
// is known only when every partial sum is exact.
#pragma once

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

// For the whole warp that starts at `first_thread`.
void RunMatrixStep(Machine& machine, const Step& step, int first_thread);

}  // namespace warpsmith
