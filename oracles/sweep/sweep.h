// Holds conversions against the host's reference, on every input or on a sample.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "oracles/sweep/host_hash.h"
#include "oracles/sweep/probes.h"
#include "oracles/sweep/targets.h"

namespace warpsmith::oracles {

struct Mismatch {
  SweepTarget target;
  Operands operands;  // The first that it gets wrong.
  ir::Case alone;     // Just that conversion of those.
  ir::Case context;   // The kernel that showed it, if that was a case.
};

struct SweepResult {
  uint64_t inputs = 0;
  std::vector<Mismatch> mismatches;
  // Of the inputs, those whose machine code did not run, so that only their PTX was checked.
  uint64_t only_emulated = 0;
  std::set<std::string> refusals;  // Of the interpreter.
};

struct SweepSetup {
  Testbed testbed;
  int jobs = 1;
  // Told what is going on and what share of it is done, from any thread.
  std::function<void(const char* stage, double done)> progress = [](const char*, double) {};
};

// The hash of each chunk, kept so that further spellings of a conversion cost the host nothing.
using HostHashes = std::map<HashPlan, std::vector<uint64_t>>;

// Needs a GPU. The targets share a build. Every input of a source of up to 32 bits; see inputs.h
// for 64.
absl::StatusOr<SweepResult> SweepExhaustively(const SweepSetup& setup,
                                              std::span<const SweepTarget> targets,
                                              HostHashes& expected);

// Boundary values, as constants for the folded spelling. Where nothing runs the machine
// code, the compiled PTX is emulated.
absl::StatusOr<SweepResult> SweepSample(const SweepSetup& setup,
                                        std::span<const SweepTarget> targets);

}  // namespace warpsmith::oracles
