#include "oracles/testbed.h"

#include "ir/status_macros.h"

namespace warpsmith {

absl::StatusOr<Observation> Testbed::Observe(const std::string& source, const Build& build,
                                             std::span<const Launch> launches) const {
  Observation seen{.ptx = source};
  if (build.route == Route::kCuda) {
    ASSIGN_OR_RETURN(seen.compiled, compiler->CompileCuda(source, build));
    seen.ptx = std::move(seen.compiled.output);
    if (!seen.compiled.ok()) seen.failed_stage = Stage::kFrontEnd;
  }
  if (seen.failed_stage == Stage::kNone) {
    ASSIGN_OR_RETURN(seen.compiled, compiler->Assemble(seen.ptx, build));
    if (!seen.compiled.ok()) seen.failed_stage = Stage::kPtxas;
  }
  if (seen.failed_stage != Stage::kNone) return seen;
  if (device != nullptr) {
    ASSIGN_OR_RETURN(seen.results, device->Run(seen.compiled.output, launches));
  } else if (build.route == Route::kCuda) {
    seen.results = EmulateCompiled(seen.ptx, launches);
  }
  return seen;
}

std::vector<RunResult> EmulateCompiled(const std::string& ptx, std::span<const Launch> launches,
                                       std::vector<Buffers>* open) {
  const absl::StatusOr<ptx::Module> module = ptx::ReadModule(ptx);
  absl::StatusOr<Kernel> kernel = module.status().ok() ? absl::UnknownError("") : module.status();
  std::vector<RunResult> results;
  for (size_t i = 0; i < launches.size(); ++i) {
    if (module.ok() && (i == 0 || launches[i].kernel != launches[i - 1].kernel))
      kernel = DecodeKernel(*module, launches[i].kernel);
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
