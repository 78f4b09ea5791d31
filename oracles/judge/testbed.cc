#include "oracles/judge/testbed.h"

#include "routes/routes.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

class PtxEmulator : public Executor {
 public:
  Reach reach() const override { return kPtx; }
  bool Runs(const Arch& /*arch*/) const override { return true; }
  absl::StatusOr<std::vector<RunResult>> Run(const Job& job) override {
    return EmulateCompiled(std::string(job.ptx), job.launches);
  }
};

// A launch that the emulator cannot see to its end keeps the emulator's result.
absl::StatusOr<std::vector<RunResult>> RunThoseThatEnd(const Observation& built,
                                                       std::span<const Launch> launches) {
  std::vector<RunResult> results = EmulateCompiled(built.ptx, launches);
  std::vector<Launch> ending;
  for (size_t i = 0; i < launches.size(); ++i) {
    if (results[i].outcome == RunResult::kOk) ending.push_back(launches[i]);
  }
  ASSIGN_OR_RETURN(std::vector<RunResult> ran,
                   built.executor->Run({built.ptx, built.compiled.output, ending}));
  auto next = ran.begin();
  for (RunResult& result : results) {
    result.withheld = result.outcome != RunResult::kOk;
    if (!result.withheld) result = std::move(*next++);
  }
  return results;
}

}  // namespace

absl::StatusOr<Observation> Compile(const Compiler& compiler, const std::string& source,
                                    const Build& build) {
  Observation seen{.ptx = source, .may_wait_for_ever = RouteOf(build).MayWaitForEver(source)};
  if (build.has_front_end()) {
    ASSIGN_OR_RETURN(seen.compiled, compiler.CompileSource(source, build));
    seen.ptx = std::move(seen.compiled.output);
    seen.front_end_time = std::exchange(seen.compiled.cpu_time, {});
    if (!seen.compiled.ok()) seen.failed_stage = Stage::kFrontEnd;
  }
  if (!seen.compiled.cubin.empty()) {
    seen.compiled.output = std::exchange(seen.compiled.cubin, {});
  } else if (seen.failed_stage == Stage::kNone) {
    ASSIGN_OR_RETURN(seen.compiled, compiler.Assemble(seen.ptx, build));
    if (!seen.compiled.ok()) seen.failed_stage = Stage::kPtxas;
  }
  return seen;
}

absl::StatusOr<std::vector<RunResult>> RunAgain(const Observation& seen,
                                                std::span<const Launch> launches) {
  if (seen.may_wait_for_ever && seen.Reached(Executor::kHardware))
    return RunThoseThatEnd(seen, launches);
  return seen.executor->Run({seen.ptx, seen.compiled.output, launches});
}

Executor* Testbed::ExecutorFor(const Build& build) const {
  for (Executor* executor : executors) {
    if (executor->Runs(build.arch)) return executor;
  }
  static PtxEmulator emulator;  // It has no state.
  return build.has_front_end() ? &emulator : nullptr;
}

absl::StatusOr<Observation> Testbed::Run(Observation built, const Build& build,
                                         std::span<const Launch> launches) const {
  if (built.failed_stage == Stage::kNone) built.executor = ExecutorFor(build);
  if (built.executor == nullptr || launches.empty()) return built;
  ASSIGN_OR_RETURN(built.results, RunAgain(built, launches));
  return built;
}

absl::StatusOr<Observation> Testbed::Observe(const std::string& source, const Build& build,
                                             std::span<const Launch> launches) const {
  ASSIGN_OR_RETURN(Observation built, Compile(*compiler, source, build));
  return Run(std::move(built), build, launches);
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
