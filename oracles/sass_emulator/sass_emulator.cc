#include "oracles/sass_emulator/sass_emulator.h"

#include "oracles/sass_emulator/explore.h"
#include "support/text.h"

namespace warpsmith::oracles {

SassEmulator::SassEmulator(const Path& nvdisasm)
    : loader_(std::make_unique<sass::Loader>(nvdisasm)) {}
SassEmulator::~SassEmulator() = default;

bool SassEmulator::Knows(const ir::Arch& arch) {
  return IsOneOf(arch.number, {80, 86, 89, 90, 100, 103, 120, 121});
}

absl::StatusOr<std::vector<runtime::RunResult>> SassEmulator::Run(const runtime::Job& job) {
  using runtime::RunResult;
  const absl::StatusOr<sass::Program> program = loader_->Load(job.cubin);
  if (absl::IsUnimplemented(program.status()))
    return std::vector(job.launches.size(),
                       RunResult{RunResult::kRefused, std::string(program.status().message())});
  if (!program.ok()) return program.status();
  std::vector<RunResult> results;
  for (const ir::Launch& launch : job.launches) {
    const auto& kernels = program->image.kernels;
    const auto kernel =
        std::ranges::find(kernels, launch.kernel, &runtime::CubinImage::Kernel::name);
    results.push_back(
        kernel == kernels.end()
            ? RunResult{RunResult::kRefused, Cat("the build has no kernel ", launch.kernel)}
            : sass::Explore(*program, *kernel, launch, job.ptx));
  }
  return results;
}

}  // namespace warpsmith::oracles
