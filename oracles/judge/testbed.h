// Builds a module, and runs it on the best executor at hand.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/ptx_emulator/emulator.h"
#include "runtime/compile/compiler.h"
#include "runtime/device/executor.h"

namespace warpsmith::oracles {

enum class Stage : uint8_t { kNone, kFrontEnd, kPtxas };

struct Observation {
  // Whether its executor showed that much.
  bool Reached(runtime::Executor::Reach reach) const {
    return executor != nullptr && executor->reach() >= reach;
  }

  Stage failed_stage = Stage::kNone;
  runtime::Compiled compiled;  // The failure, or else the cubin.
  std::string ptx;
  absl::Duration front_end_time = {};  // Of the CPU.
  bool may_wait_for_ever = false;      // As its route says of the source.
  // The rest is empty if the module was only compiled.
  runtime::Executor* executor = nullptr;
  std::vector<runtime::RunResult> results;  // One for each launch.
};

// `source` is in the language of the build.
absl::StatusOr<Observation> Compile(const runtime::Compiler& compiler, const std::string& source,
                                    const ir::Build& build);

// Other launches of a module that has been run, or the same again.
absl::StatusOr<std::vector<runtime::RunResult>> RunAgain(const Observation& seen,
                                                         std::span<const ir::Launch> launches);

struct Testbed {
  // The first of `executors` that runs the build's target. Failing that, the PTX emulator runs what
  // a front end has made. Null for the ptx route then, whose PTX is the reference itself.
  runtime::Executor* ExecutorFor(const ir::Build& build) const;
  bool Reaches(runtime::Executor::Reach reach, const ir::Build& build) const {
    const runtime::Executor* executor = ExecutorFor(build);
    return executor != nullptr && executor->reach() >= reach;
  }
  // The same, on which a kernel that faults or never ends hurts nothing.
  Testbed WithoutHardware() const;
  // Adds the results, if the module was built and something runs it.
  absl::StatusOr<Observation> Run(Observation built, const ir::Build& build,
                                  std::span<const ir::Launch> launches) const;
  // Compile, and then Run.
  absl::StatusOr<Observation> Observe(const std::string& source, const ir::Build& build,
                                      std::span<const ir::Launch> launches) const;

  const runtime::Compiler* compiler = nullptr;
  std::vector<runtime::Executor*> executors = {};  // Of machine code.
  // NVRTC, beside a front end that replaces it. It can show that a generated source is right.
  const runtime::Compiler* second_opinion = nullptr;
  // Other toolchains, by name. Their ptxas can confirm the reference where this one is wrong at
  // every level.
  std::vector<std::pair<std::string, const runtime::Compiler*>> witnesses = {};
};

// One legal execution of a compiler's PTX, in the form that a GPU reports. What is beyond the
// emulator is refused. `open`, if given, gets the buffers with their open bits.
std::vector<runtime::RunResult> EmulateCompiled(const std::string& ptx,
                                                std::span<const ir::Launch> launches,
                                                std::vector<Buffers>* open = nullptr,
                                                const DecodeOptions& options = {});

}  // namespace warpsmith::oracles
