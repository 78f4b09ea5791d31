#include "oracles/judge/testbed.h"

#include "routes/cute/print.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

// A launch that the emulator cannot see to its end keeps the emulator's result.
absl::StatusOr<std::vector<RunResult>> RunThoseThatEnd(Device& device, const Observation& built,
                                                       std::span<const Launch> launches) {
  std::vector<RunResult> results = EmulateCompiled(built.ptx, launches);
  std::vector<Launch> ending;
  for (size_t i = 0; i < launches.size(); ++i) {
    if (results[i].outcome == RunResult::kOk) ending.push_back(launches[i]);
  }
  ASSIGN_OR_RETURN(std::vector<RunResult> ran, device.Run(built.compiled.output, ending));
  auto next = ran.begin();
  for (RunResult& result : results) {
    result.withheld = result.outcome != RunResult::kOk;
    if (!result.withheld) result = std::move(*next++);
  }
  return results;
}

}  // namespace

bool MayWaitForEver(const std::string& source) {
  return source.find("cuda::barrier") != std::string::npos || IsCuteSource(source);
}

absl::StatusOr<Observation> Testbed::Observe(const std::string& source, const Build& build,
                                             std::span<const Launch> launches) const {
  Observation seen{.ptx = source};
  if (build.has_front_end()) {
    ASSIGN_OR_RETURN(seen.compiled, compiler->CompileSource(source, build));
    seen.ptx = std::move(seen.compiled.output);
    seen.front_end_time = std::exchange(seen.compiled.cpu_time, {});
    if (!seen.compiled.ok()) seen.failed_stage = Stage::kFrontEnd;
  }
  if (!seen.compiled.cubin.empty()) {
    seen.compiled.output = std::exchange(seen.compiled.cubin, {});
  } else if (seen.failed_stage == Stage::kNone) {
    ASSIGN_OR_RETURN(seen.compiled, compiler->Assemble(seen.ptx, build));
    if (!seen.compiled.ok()) seen.failed_stage = Stage::kPtxas;
  }
  if (seen.failed_stage != Stage::kNone) return seen;
  if (For(build).device != nullptr) {
    ASSIGN_OR_RETURN(seen.results, Run(source, seen, launches));
  } else if (build.has_front_end()) {
    seen.results = EmulateCompiled(seen.ptx, launches);
  }
  return seen;
}

absl::StatusOr<std::vector<RunResult>> Testbed::Run(const std::string& source,
                                                    const Observation& built,
                                                    std::span<const Launch> launches) const {
  return MayWaitForEver(source) ? RunThoseThatEnd(*device, built, launches)
                                : device->Run(built.compiled.output, launches);
}

std::vector<RunResult> EmulateCompiled(const std::string& ptx, std::span<const Launch> launches,
                                       std::vector<Buffers>* open, const DecodeOptions& options) {
  const absl::StatusOr<ptx::Module> module = ptx::ReadModule(ptx);
  absl::StatusOr<Kernel> kernel = module.status().ok() ? absl::UnknownError("") : module.status();
  std::vector<RunResult> results;
  for (size_t i = 0; i < launches.size(); ++i) {
    if (module.ok() && (i == 0 || launches[i].kernel != launches[i - 1].kernel))
      kernel = DecodeKernel(*module, launches[i].kernel, options);
    absl::StatusOr<Buffers> buffers =
        kernel.ok() ? Emulate(*kernel, launches[i], Strictness::kOneExecution) : kernel.status();
    RunResult& result = results.emplace_back();
    if (buffers.ok()) {
      for (const Cells& cells : *buffers) result.buffers.push_back(BitsOf(cells));
    } else {
      result.outcome =
          absl::IsFailedPrecondition(buffers.status()) ? RunResult::kFault : RunResult::kRefused;
      result.message = "in the compiled PTX, " + std::string(buffers.status().message());
    }
    if (open != nullptr) open->push_back(std::move(buffers).value_or(Buffers{}));
  }
  return results;
}

}  // namespace warpsmith
