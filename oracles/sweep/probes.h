// Small cases that apply ops to chosen values, many ops to a kernel.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/program/program.h"
#include "oracles/judge/testbed.h"
#include "support/random.h"

namespace warpsmith::oracles {

using Operands = std::vector<uint64_t>;

struct Probe {
  const ir::Op* op = nullptr;
  int style = 0;
  std::vector<Operands> values;  // One for each thread.
  bool constant = false;         // The one set of operands is written in the code, not loaded.
};

// Edge values. Of 256 or more, an 8-bit first operand takes every value.
std::vector<Operands> SampleOperands(const ir::Op& op, int count, Random& random);

inline constexpr int kProbeBytes = 8;  // Of output, for each probe of each thread.
inline constexpr size_t kProbesInCase = 64;

// The probes have equally many values.
ir::Case ProbeCase(std::span<const Probe> probes, const ir::Build& build);

struct WrongProbe {
  size_t probe;
  size_t value;  // The first that it gets wrong.
};

// Builds and runs a ProbeCase. It is an error if that fails: Unimplemented if an interpreter
// refuses it.
absl::StatusOr<std::vector<WrongProbe>> FindWrongProbes(const Testbed& testbed,
                                                        const ir::Case& test);

}  // namespace warpsmith::oracles
