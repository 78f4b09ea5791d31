// The compilers and the GPU that a command works with, as its flags choose them.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "oracles/judge/testbed.h"
#include "oracles/sass_emulator/sass_emulator.h"
#include "routes/compiler.h"
#include "runtime/device/device_pool.h"
#include "runtime/device/gpu.h"
#include "triage/evidence/versions.h"

namespace warpsmith::fuzz {

// What the toolsets of many kernels have in common, so that it is found and started once.
struct SharedTools {
  std::mutex mutex;
  std::optional<Path> nvdisasm;
  std::shared_ptr<oracles::SassEmulator> sass;
  std::optional<absl::StatusOr<std::shared_ptr<runtime::Gpu>>> gpu;
  // By the words of --toolchain, and whether the GPU is in use.
  std::map<std::pair<std::vector<std::string>, bool>, std::vector<runtime::Toolchain>> toolchains;
  routes::CompileMemo memo;
};

struct ToolsetOptions {
  // Says it on standard error, unless this is one of many kernels.
  void Note(const std::string& text) const;
  routes::CompileMemo* memo() const { return shared ? &shared->memo : nullptr; }
  runtime::ToolRunner RunnerFor(const runtime::Toolchain& toolchain,
                                const std::atomic<bool>* stop = nullptr) const {
    return {toolchain, worker, compile_seconds, nvrtc_options, stop, compile_megabytes};
  }

  // Those of --arch, each once. For "all" they are all that the SASS interpreter knows.
  absl::StatusOr<std::vector<ir::Arch>> Targets() const;
  // With "all", a target that a kernel or a toolchain lacks is left out, and is no error.
  bool wants_all_targets() const { return std::ranges::count(targets, "all") > 0; }

  std::string on = "auto";  // Or gpu, cpu, or sass, which is cpu with nvdisasm required.
  std::vector<std::string> toolchains;
  bool all_toolchains = false;
  std::vector<std::string> targets;  // As --arch gave them.
  int compile_seconds = 20;
  int compile_megabytes = runtime::kCompileMegabytes;
  double kernel_seconds = 2;
  std::vector<std::string> nvrtc_options;
  Path worker;  // The warpsmith binary.
  std::shared_ptr<SharedTools> shared = {};
};

struct Toolset {
  // The targets are those of --arch, else `natural`, else the GPU's, else sm_90a. If the GPU does
  // not run `natural`, its own wins where `may_retarget` agrees. A GPU that runs none of the
  // targets is given up. Says on standard error where kernels run, unless that is what --on said.
  // Toolchains are not looked for until AddCompilers.
  static absl::StatusOr<Toolset> Open(
      const ToolsetOptions& options, const std::optional<ir::Arch>& natural = {},
      const std::function<bool(const ir::Arch&)>& may_retarget = nullptr);
  // Before AddCompilers: if the route needs a package and --toolchain names none, takes the newest,
  // `alone` or with the usual toolchain.
  void WantPackage(const routes::Route& route, bool alone);
  // Those of --toolchain, or else the usual one, and after it with `all_toolchains` every other.
  absl::Status AddCompilers(const std::atomic<bool>* stop = nullptr);

  absl::Status FindToolchains();  // The part of that which only looks.

  // Adds every visible GPU that is of the first one's kind, and says on standard error which are
  // not.
  absl::Status AddOtherGpus();

  // The installed releases of CUDA that `had` lacks, and of each kind of package that it has, or
  // of every kind.
  void AddOtherReleases(const std::vector<runtime::Toolchain>& had, const std::atomic<bool>* stop,
                        bool with_all_packages = false);

  // Puts its nvcc in the place of NVRTC in each toolchain that has one, and says whether any has.
  bool SwitchToNvcc();

  // The numbers of the toolchains, in an order that does not depend on that of the flags.
  std::vector<size_t> FixedOrder() const;

  std::vector<runtime::Executor*> executors() const {
    std::vector<runtime::Executor*> all;
    if (gpu) all.push_back(pool ? static_cast<runtime::Executor*>(pool.get()) : gpu.get());
    if (sass) all.push_back(sass.get());
    return all;
  }
  // Why nothing runs machine code for the target, and the mend. Empty if something does.
  std::string WhyNothingRuns(const ir::Arch& target) const;
  oracles::Testbed testbed(size_t toolchain = 0) const;
  std::vector<triage::Configuration> configs() const;
  std::optional<runtime::DeviceInfo> gpu_info() const {
    return gpu ? std::optional(gpu->info()) : std::nullopt;
  }

  ToolsetOptions options;
  ir::Arch arch;
  std::vector<ir::Arch> targets;  // The first is `arch`.
  std::shared_ptr<runtime::Gpu> gpu;
  bool gave_up_gpu = false;
  Path nvdisasm;  // Empty if there is none, and then there is no interpreter.
  std::shared_ptr<oracles::SassEmulator> sass;  // For the targets that no GPU here runs.
  std::vector<runtime::Toolchain> toolchains;
  std::vector<routes::ToolchainCompiler> compilers;  // One for each toolchain.
  // If some toolchain has a front end of its own: NVRTC, and then nvcc if there is one.
  std::vector<routes::ToolchainCompiler> second_opinions;
  std::vector<std::unique_ptr<runtime::Gpu>> other_gpus;
  std::unique_ptr<runtime::DevicePool> pool;  // Of all, if there are others.
};

// Builds and runs a kernel that only copies a word, so that a broken set-up is an error up front.
absl::Status TryToolchain(const oracles::Testbed& testbed, const ir::Build& build);
// Whether its front end takes a tensor map as a parameter. Older clangs make a copy of it.
bool HasGridConstant(const oracles::Testbed& testbed);

}  // namespace warpsmith::fuzz
