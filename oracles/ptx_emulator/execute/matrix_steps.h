// ldmatrix, stmatrix, movmatrix, mma and one warp's quarter of a wgmma.
//
// The ISA leaves the order and rounding of a tensor core's sums open, so an element of the result
// is known only when every partial sum is exact.
#pragma once

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

// Each is for the whole warp that starts at `first`.
void RunMatrixStep(const PtxThread& first, const Step::MatrixAccess& access);
void RunMatrixStep(const PtxThread& first, const Step::MatrixMove& move);
void RunMatrixStep(const PtxThread& first, const Step::Mma& mma);
void RunMatrixStep(const PtxThread& first, const Step::Wgmma& wgmma);

}  // namespace warpsmith::oracles
