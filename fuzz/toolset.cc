#include "fuzz/toolset.h"

#include <algorithm>
#include <iostream>
#include <numeric>

#include "ir/ws/ws_format.h"
#include "runtime/toolchain/search.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

// In the place of NVRTC, if the toolchain has one.
bool PutNvccIn(Toolchain& toolchain) {
  const Path nvcc = toolchain.ptxas.parent_path() / "nvcc";
  if (toolchain.kind != Toolchain::kNvidia || !IsFile(nvcc)) return false;
  toolchain.kind = Toolchain::kCommand;
  toolchain.front_end = {nvcc, "-ptx", "{options}", "{in}", "-o", "{out}"};
  return true;
}

}  // namespace

absl::StatusOr<Toolset> Toolset::Open(const ToolsetOptions& options,
                                      const std::optional<Arch>& natural,
                                      const std::function<bool(const Arch&)>& may_retarget) {
  Toolset toolset{options};
  std::optional<Arch> arch = natural;
  if (!options.arch.empty()) {
    ASSIGN_OR_RETURN(arch, ParseArch(options.arch));
  }
  toolset.arch = arch.value_or(Arch{});
  if (options.on == "cpu") return toolset;

  absl::StatusOr<std::unique_ptr<Gpu>> gpu =
      Gpu::Open(options.worker, absl::Seconds(options.kernel_seconds));
  if (absl::IsAborted(gpu.status())) return gpu.status();
  const bool retargets = gpu.ok() && options.arch.empty() && !(*gpu)->Runs(toolset.arch) &&
                         may_retarget && may_retarget((*gpu)->info().native_arch());
  if (gpu.ok() && (!arch || retargets)) toolset.arch = (*gpu)->info().native_arch();
  if (gpu.ok() && !(*gpu)->info().Runs(toolset.arch))
    gpu = BadInput("the ", (*gpu)->info().name, " does not run ", toolset.arch.name());
  if (gpu.ok()) {
    toolset.gpu = *std::move(gpu);
    if (options.on == "auto")
      std::cerr << "running on the GPU: " << toolset.gpu->info().name << '\n';
  } else if (options.on == "auto") {
    std::cerr << "running on the CPU (" << gpu.status().message() << ")\n";
  } else {
    return BadInput("--on gpu: ", gpu.status().message(), "; use --on cpu to emulate");
  }
  return toolset;
}

void Toolset::WantPackage(const Route& route, bool alone) {
  std::vector<std::string>& wanted = options.toolchains;
  if (!route.traits.has_packages || std::ranges::count(wanted, &route, RouteOfPackage) > 0) return;
  if (wanted.empty() && options.all_toolchains) {
    wanted = route.InstalledPackages();
    if (!wanted.empty()) return;
  }
  if (wanted.empty() && !alone) wanted.emplace_back();
  wanted.emplace_back(route.name());
}

absl::Status Toolset::AddCompilers(const std::atomic<bool>* stop) {
  if (!compilers.empty()) return absl::OkStatus();
  const auto add = [&](Toolchain toolchain) {
    if (std::ranges::count(toolchains, toolchain.selector, &Toolchain::selector) > 0) return;
    if (std::ranges::count(toolchains, toolchain.name(), &Toolchain::name) > 0)
      toolchain.label = Cat(toolchain.name(), "#", toolchains.size() + 1);
    toolchains.push_back(std::move(toolchain));
  };
  for (const std::string& wanted :
       options.toolchains.empty() ? std::vector<std::string>{""} : options.toolchains) {
    ASSIGN_OR_RETURN(Toolchain toolchain, FindToolchain(wanted, gpu_info()));
    add(std::move(toolchain));
  }
  if (options.toolchains.empty() && options.all_toolchains) {
    for (Toolchain& toolchain : InstalledToolchains()) {
      // The driver runs no machine code of a later major release.
      const bool is_too_new =
          gpu && VersionNumbers(toolchain.version)[0] > VersionNumbers(gpu->info().driver)[0];
      if (toolchain.version != toolchains[0].version && toolchain.release() >= kOldestRelease &&
          !is_too_new)
        add(std::move(toolchain));
    }
    if (absl::StatusOr<Toolchain> driver = FindToolchain("driver", gpu_info()); driver.ok())
      add(*std::move(driver));
  }
  for (const Toolchain& toolchain : toolchains) {
    ToolRunner how = options.RunnerFor(toolchain, stop);
    compilers.emplace_back(how);
    how.toolchain.kind = Toolchain::kNvidia;
    if (toolchain.replaces_nvrtc() && how.toolchain.compiles_cuda() && second_opinions.empty()) {
      second_opinions.emplace_back(how);
      if (PutNvccIn(how.toolchain)) second_opinions.emplace_back(how);
    }
  }
  return absl::OkStatus();
}

absl::Status Toolset::AddOtherGpus() {
  std::vector<Executor*> all = {gpu.get()};
  for (int ordinal = 1; gpu && ordinal < gpu->visible(); ++ordinal) {
    absl::StatusOr<std::unique_ptr<Gpu>> other =
        Gpu::Open(options.worker, absl::Seconds(options.kernel_seconds), ordinal);
    if (absl::IsAborted(other.status())) return other.status();
    if (other.ok() && (*other)->info().capability != gpu->info().capability)
      other = BadInput("the ", (*other)->info().name, " is of another kind than the first");
    if (other.ok()) {
      all.push_back(other_gpus.emplace_back(*std::move(other)).get());
    } else {
      std::cerr << "leaving out GPU " << ordinal << ": " << other.status().message() << '\n';
    }
  }
  if (all.size() > 1) pool = std::make_unique<DevicePool>(all);
  return absl::OkStatus();
}

void Toolset::AddOtherReleases(const std::vector<Toolchain>& had, const std::atomic<bool>* stop) {
  std::vector<Toolchain> installed = InstalledToolchains();
  for (const Route* route : AllRoutes()) {
    if (std::ranges::count(had, &route->traits.language, &Toolchain::language) > 0)
      std::ranges::move(PackagesOf(*route), std::back_inserter(installed));
  }
  for (Toolchain& toolchain : installed) {
    if (toolchain.release() < kOldestRelease ||
        std::ranges::count(had, toolchain.name(), &Toolchain::name) > 0)
      continue;
    ToolRunner tools = options.RunnerFor(toolchain, stop);
    tools.user_options.clear();
    compilers.emplace_back(std::move(tools));
    toolchains.push_back(std::move(toolchain));
  }
}

std::vector<Configuration> Toolset::configs() const {
  std::vector<Configuration> all;
  all.reserve(toolchains.size());
  for (size_t i = 0; i < toolchains.size(); ++i) all.push_back({toolchains[i], testbed(i)});
  return all;
}

bool Toolset::SwitchToNvcc() {
  bool switched = false;
  for (size_t i = 0; i < toolchains.size(); ++i) {
    Toolchain& toolchain = toolchains[i];
    if (!PutNvccIn(toolchain)) continue;
    compilers[i] = ToolchainCompiler(options.RunnerFor(toolchain));
    switched = true;
  }
  return switched;
}

Testbed Toolset::testbed(size_t toolchain) const {
  const bool needs_second = !second_opinions.empty() && toolchains[toolchain].replaces_nvrtc();
  return {&compilers[toolchain], executors(), needs_second ? second_opinions.data() : nullptr};
}

std::vector<size_t> Toolset::FixedOrder() const {
  std::vector<size_t> order(toolchains.size());
  std::iota(order.begin(), order.end(), 0);
  if (options.toolchains.empty() || !options.all_toolchains) return order;
  // NVIDIA's own come first, and of those the newest.
  std::ranges::sort(order, {}, [&](size_t i) {
    const Toolchain& one = toolchains[i];
    return std::tuple(one.kind, !one.is_stock, -one.release(), one.selector);
  });
  return order;
}

bool HasGridConstant(const Testbed& testbed) {
  const absl::StatusOr<Case> test = ParseCase(R"(warpsmith 2
      kernel threads 1 in 16 out 16 {
        tensor u32<4> box <4>
        tile 16 slice 16
        tma_load tile0, tensor0[0]
      }
      inputs { thread 0123456789abcdef0123456789abcdef tensor 0123456789abcdef0123456789abcdef })");
  if (!test.ok()) return false;

  // Only emulated, as a map that was copied would fault.
  const absl::StatusOr<Verdict> verdict = ExamineCase({testbed.compiler}, *test);
  return verdict.ok() && !verdict->is_failure();
}

absl::Status TryToolchain(const Testbed& testbed, const Build& build) {
  ASSIGN_OR_RETURN(Case test, TrivialCase());
  test.build = build;
  ASSIGN_OR_RETURN(const Verdict verdict, ExamineCase(testbed, test));
  if (verdict.kind <= Verdict::kCompiledOnly) return absl::OkStatus();
  return BadInput("the toolchain fails on a trivial kernel (", ToString(build),
                  "): ", verdict.detail);
}

}  // namespace warpsmith
