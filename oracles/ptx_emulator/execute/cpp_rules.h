// What PTX defines and C++ does not.
//
// An optimiser may assume that none of it happens, so a launch that meets any can blame no front
// end. PTX does not say whether a sum was signed in the source, so each of these is only possible.
#pragma once

#include <span>

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

// Call before the op runs. The first that it sees goes into the machine's report.
void WatchForUndefinedCpp(PtxMachine& machine, const Step& step, const Step::Compute& compute,
                          std::span<const int> threads);

}  // namespace warpsmith::oracles
