// Builds a module, and runs it on the best executor at hand.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/ptx_emulator/emulator.h"
#include "runtime/compile/compiler.h"
#include "runtime/device/executor.h"

namespace warpsmith {

enum class Stage : uint8_t { kNone, kFrontEnd, kPtxas };

struct Observation {
  // Whether its executor showed that much.
  bool Reached(Executor::Reach reach) const {
    return executor != nullptr && executor->reach() >= reach;
  }

  Stage failed_stage = Stage::kNone;
  Compiled compiled;  // The failure, or else the cubin.
  std::string ptx;
  absl::Duration front_end_time = {};  // Of the CPU.
  bool may_wait_for_ever = false;      // As its route says of the source.
  // The rest is empty if the module was only compiled.
  Executor* executor = nullptr;
  std::vector<RunResult> results;  // One for each launch.
};

// `source` is in the language of the build.
absl::StatusOr<Observation> Compile(const Compiler& compiler, const std::string& source,
                                    const Build& build);

// Other launches of a module that has been run, or the same again.
absl::StatusOr<std::vector<RunResult>> RunAgain(const Observation& seen,
                                                std::span<const Launch> launches);

struct Testbed {
  // The first of `executors` that runs the build's target. Failing that, the PTX emulator runs what
  // a front end has made. Null for the ptx route then, whose PTX is the reference itself.
  Executor* ExecutorFor(const Build& build) const;
  bool Reaches(Executor::Reach reach, const Build& build) const {
    const Executor* executor = ExecutorFor(build);
    return executor != nullptr && executor->reach() >= reach;
  }
  // Adds the results, if the module was built and something runs it.
  absl::StatusOr<Observation> Run(Observation built, const Build& build,
                                  std::span<const Launch> launches) const;
  // Compile, and then Run.
  absl::StatusOr<Observation> Observe(const std::string& source, const Build& build,
                                      std::span<const Launch> launches) const;

  const Compiler* compiler = nullptr;
  std::vector<Executor*> executors = {};  // Of machine code.
  // NVRTC, beside a front end that replaces it. It can show that a generated source is right.
  const Compiler* second_opinion = nullptr;
};

// One legal execution of a compiler's PTX, in the form that a GPU reports. What is beyond the
// emulator is refused. `open`, if given, gets the buffers with their open bits.
std::vector<RunResult> EmulateCompiled(const std::string& ptx, std::span<const Launch> launches,
                                       std::vector<Buffers>* open = nullptr,
                                       const DecodeOptions& options = {});

}  // namespace warpsmith
