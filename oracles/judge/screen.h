// The fast first look: many cases share one module, and those that misbehave are pointed out.
#pragma once

#include <span>
#include <vector>

#include "ir/program/program.h"
#include "oracles/judge/symptom.h"

namespace warpsmith::oracles {

// A case with the right answer for each of its input sets.
struct Trial {
  ir::Case test;
  std::vector<Buffers> expected;
};

// Holds `count` trials from `first` on.
struct TrialModule {
  size_t first = 0;
  size_t count = 1;
  Observation seen = {};
  bool is_superseded = false;  // It failed to compile, and its parts say all that there is to say.
};

struct Screened {
  Symptom symptom = Symptom::kNone;
  // The trials that were in the module: the smallest batch that failed, for a compile failure.
  size_t first = 0;
  size_t count = 1;
  std::string message = {};  // Of the compiler, if it failed.
  bool was_run = false;      // By the module's executor.
  bool has_stack_frame = false;
  Hazard hazard = Hazard::kNone;  // Of the first launch that went wrong.

  bool suspect() const { return IsFailure(symptom); }
};

// The three stages. A module that does not compile is split until the kernel at fault is alone.
absl::StatusOr<std::vector<TrialModule>> CompileTrials(const runtime::Compiler& compiler,
                                                       std::span<const Trial> trials,
                                                       const ir::Build& build);
absl::StatusOr<std::vector<TrialModule>> RunTrials(const Testbed& testbed,
                                                   std::span<const Trial> trials,
                                                   const ir::Build& build,
                                                   std::vector<TrialModule> modules);
std::vector<Screened> CompareTrials(std::span<const Trial> trials,
                                    std::span<const TrialModule> modules);

// All three in turn, with a hasty ptxas. There is one result for each trial.
absl::StatusOr<std::vector<Screened>> Screen(const Testbed& testbed, std::span<const Trial> trials,
                                             const ir::Build& build);

}  // namespace warpsmith::oracles
