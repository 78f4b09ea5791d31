// Runs PTX on the host, and says which bits of the result the ISA leaves open.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/launch.h"
#include "oracles/emulator/kernel.h"
#include "oracles/emulator/memory.h"

namespace warpsmith {

enum class Strictness : uint8_t {
  // The result holds for every legal execution. It is an error for open bits to steer a branch or
  // an address, or for a value that was never written to reach a buffer.
  kReference,
  // The bits are those of one legal execution. For a compiler's output, which may branch on a
  // NaN's payload where the source did not.
  kOneExecution,
};

// One for each argument that has a buffer.
using Buffers = std::vector<Cells>;

// For trying out a launch: how far it may go, and how far it went.
struct Rehearsal {
  int64_t steps = 0;  // Of all threads. Emulate takes off those that it uses.
  std::vector<size_t> reach =
      {};  // For each argument, the end of the furthest access of its buffer.
  int64_t dynamic_shared_reach = 0;
  bool computed_with_unwritten = false;  // Even if nothing came of it.
};

// Errors name the line. They are InvalidArgument for a launch that does not fit the kernel,
// FailedPrecondition for a kernel that traps or has undefined behaviour, and Unimplemented for
// one that is beyond the emulator.
absl::StatusOr<Buffers> Emulate(const Kernel& kernel, const Launch& launch, Strictness strictness,
                                Rehearsal* rehearsal = nullptr);

// Whether the error is about what the emulator cannot follow, and not about a kernel that is too
// large or may never end.
bool IsBeyondEmulator(const absl::Status& error);

// That the arguments match the parameters, and the geometry is one that a GPU accepts.
absl::Status CheckLaunch(const Kernel& kernel, const Launch& launch);

}  // namespace warpsmith
