// Runs PTX on the host, and says which bits of the result the ISA leaves open.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/launch/launch.h"
#include "oracles/machine/memory.h"
#include "oracles/machine/rehearsal.h"
#include "oracles/ptx_emulator/kernel.h"

namespace warpsmith::oracles {

// Of all threads together: some tens of seconds.
inline constexpr int64_t kMostSteps = 1'000'000'000;

// One for each output of a launch.
using Buffers = std::vector<Cells>;

// Errors name the line. They are InvalidArgument for a launch that does not fit the kernel,
// FailedPrecondition for a kernel that traps or has undefined behaviour, and Unimplemented for
// one that is beyond the emulator.
absl::StatusOr<Buffers> Emulate(const Kernel& kernel, const ir::Launch& launch,
                                Strictness strictness, Rehearsal* rehearsal = nullptr);

// Adds the module's variables and the printed text to the outputs of `launch`. A kernel that prints
// is tried for at most `steps`, to see how much it prints and in what order.
void AddOutputs(const Kernel& kernel, ir::Launch& launch, int64_t steps = kMostSteps);

// Whether the error is about what the emulator cannot follow, and not about a kernel that is too
// large or may never end.
bool IsBeyondEmulator(const absl::Status& error);

}  // namespace warpsmith::oracles
