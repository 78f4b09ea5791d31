// Builds a module and runs it: on the GPU if there is one, else by emulating what NVRTC made.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "oracles/ptx_emulator/emulator.h"
#include "runtime/compile/compiler.h"
#include "runtime/device/device.h"

namespace warpsmith {

enum class Stage : uint8_t { kNone, kFrontEnd, kPtxas };

struct Observation {
  Stage failed_stage = Stage::kNone;
  Compiled compiled;  // The failure, or else the cubin.
  std::string ptx;
  // One for each launch. None if the module was only compiled, as PTX is when there is no GPU.
  std::vector<RunResult> results;
  absl::Duration front_end_time = {};  // Of the CPU.
};

struct Testbed {
  const Compiler* compiler = nullptr;
  Device* device = nullptr;  // Null when there is no GPU.
  // NVRTC, beside a front end of the user's. It can show that a generated source is right.
  const Compiler* second_opinion = nullptr;

  // With no device if it cannot run that build's target.
  Testbed For(const Build& build) const {
    return {compiler, device != nullptr && device->Runs(build.arch) ? device : nullptr,
            second_opinion};
  }

  // `source` is in the language of the build's route.
  absl::StatusOr<Observation> Observe(const std::string& source, const Build& build,
                                      std::span<const Launch> launches) const;
  // Runs what `source` was built into, on the device.
  absl::StatusOr<std::vector<RunResult>> Run(const std::string& source, const Observation& built,
                                             std::span<const Launch> launches) const;
};

// The waits that Warpsmith writes are bounded by time, and libcu++'s are not. CuTe DSL may
// change a kernel's parameters. Such a source is emulated before each launch, which its PTX alone
// would not be.
bool MayWaitForEver(const std::string& source);

// One legal execution of a compiler's PTX, in the form that a GPU reports. What is beyond the
// emulator is refused. `open`, if given, gets the buffers with their open bits.
std::vector<RunResult> EmulateCompiled(const std::string& ptx, std::span<const Launch> launches,
                                       std::vector<Buffers>* open = nullptr,
                                       const DecodeOptions& options = {});

}  // namespace warpsmith
