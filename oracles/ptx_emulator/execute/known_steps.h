// The common steps again, for threads in which no bit is open. Those are most of the emulator's
// work, so what a step has in common is worked out once, and only the bits are carried.
#pragma once

#include <span>

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

// Each runs the step in those threads that it can, and gives the rest, which last until the next
// call.
std::span<const int> RunKnownStep(PtxMachine& machine, const Step& step,
                                  const Step::Compute& compute, std::span<const int> threads);
std::span<const int> RunKnownStep(PtxMachine& machine, const Step& step, const Step::Load& load,
                                  std::span<const int> threads);
std::span<const int> RunKnownStep(PtxMachine& machine, const Step& step, const Step::Store& store,
                                  std::span<const int> threads);
std::span<const int> RunKnownStep(PtxMachine& machine, const Step& step, const Step::Pack& pack,
                                  std::span<const int> threads);
std::span<const int> RunKnownStep(PtxMachine& machine, const Step& step, const Step::Unpack& unpack,
                                  std::span<const int> threads);
// The other steps have no shortcut.
std::span<const int> RunKnownStep(PtxMachine& /*machine*/, const Step& /*step*/,
                                  const auto& /*action*/, std::span<const int> threads) {
  return threads;
}

}  // namespace warpsmith::oracles
