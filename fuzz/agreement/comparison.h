// Holds the SASS interpreter against a GPU, on the same machine code.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/judge/screen.h"

namespace warpsmith::fuzz {

// Of one kernel, over all its launches.
struct Comparison {
  enum Kind : uint8_t {
    kAgrees,
    kRightByLuck,  // They agree and the GPU is right, but another execution would be wrong.
    // Its result is left to the chip, as the interpreter saw, and the GPU gave one that it did not
    // try.
    kUnforeseen,
    kDisagrees,
    kRefused,   // One of the two would not run it.
    kWithheld,  // The interpreter says that it faults or never ends, so it was kept from the GPU.
    kNotBuilt,
  };

  bool was_compared() const { return kind <= kDisagrees; }

  Kind kind = kAgrees;
  std::string detail = {};     // The first word that differs, or why there is no comparison.
  size_t launch = 0;           // The one that differs.
  bool matters = false;        // They differ in how it ends, or in a bit that the reference knows.
  bool miscompiled = false;    // The GPU's result is wrong by the reference.
  int64_t reference_bits = 0;  // That the kernel stores and the reference knows.
  int64_t interpreter_bits = 0;  // Those of them that the interpreter knows too.
  std::vector<runtime::RunResult> gpu = {};
};

// Each span has one entry for each launch of the kernel. The interpreter knows a bit if it is open
// in none of its executions, and its word is the same in all. If the executions differ in a bit
// that the reference knows, the kernel is wrong in a way that leaves its result to the chip. A few
// executions do not show all that may then happen, so no bit of that launch is known.
Comparison CompareResults(std::span<const ir::Launch> launches,
                          std::span<const oracles::Buffers> expected,
                          std::span<const runtime::RunResult> interpreted,
                          std::span<const runtime::RunResult> gpu);

// Why the kernel is not to be launched on a GPU, if there is a reason.
std::optional<Comparison> Unfit(std::span<const runtime::RunResult> interpreted);

// A kernel of a module that has been built.
struct BuiltKernel {
  std::vector<ir::Launch> launches;
  std::span<const oracles::Buffers> expected;
};

// Runs each on the interpreter, and then on the GPU unless it is unfit.
absl::StatusOr<std::vector<Comparison>> CompareModule(runtime::Executor& interpreter,
                                                      runtime::Executor& gpu,
                                                      const oracles::Observation& built,
                                                      std::span<const BuiltKernel> kernels);

}  // namespace warpsmith::fuzz
