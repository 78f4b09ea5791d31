// Runs the programs of a toolchain under limits. Each call is a fresh process, so no compile can
// leave state for the next.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "runtime/compile/compiler.h"
#include "runtime/toolchain/toolchain.h"

namespace warpsmith::runtime {

inline constexpr int kCompileMegabytes = 4096;

struct ToolRunner {
  using Words = std::vector<std::string>;

  // Runs one tool in `folder`, and reads what it wrote to `output`. A long `input` gets more time.
  absl::StatusOr<Compiled> Run(const std::string& tool, Words command, const Path& folder,
                               const std::string& output, std::string_view input) const;
  // `units` are files in `folder`, which were made from `input`.
  absl::StatusOr<Compiled> Link(const Path& folder, const Words& units, const Words& flags,
                                std::string_view input) const;
  // By ptxas, or by the driver's JIT.
  absl::StatusOr<Compiled> Assemble(const std::string& ptx, const ir::Build& build) const;

  Toolchain toolchain;
  Path worker;              // The warpsmith binary.
  int cpu_seconds = 20;     // Before a compile counts as a hang.
  Words user_options = {};  // For the front end.
  const std::atomic<bool>* stop = nullptr;
  int megabytes = kCompileMegabytes;  // Past this a compile has met a resource limit.
  bool traces = false;                // The log then says where a tool made a bad access.
};

// A tool that could not write may say anything, or leave half of its output and say nothing.
absl::Status CheckRoom(const Path& folder);

// The last step of a compile, with the time of those before it.
absl::StatusOr<Compiled> After(absl::Duration earlier_steps, absl::StatusOr<Compiled> last);

}  // namespace warpsmith::runtime
