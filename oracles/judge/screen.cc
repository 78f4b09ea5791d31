#include "oracles/judge/screen.h"

#include <algorithm>

#include "routes/print/launches.h"
#include "routes/routes.h"
#include "support/status_macros.h"

namespace warpsmith::oracles {
namespace {

// Adds the module of `count` trials from `first` on, after its parts if it had to be split.
absl::Status CompilePart(const runtime::Compiler& compiler, std::span<const Trial> trials,
                         const ir::Build& build, TrialModule module,
                         std::vector<TrialModule>& modules) {
  std::vector<const ir::Program*> programs;
  for (const Trial& trial : trials.subspan(module.first, module.count))
    programs.push_back(&trial.test.program);
  ASSIGN_OR_RETURN(module.seen, Compile(compiler, routes::EmitModule(programs, build), build));
  const runtime::Compiled& compiled = module.seen.compiled;
  if (!compiled.ok() && module.count > 1) {
    const size_t before = modules.size();
    // Each half with a hang in it would cost the whole time limit again, or all the memory.
    // So few kernels are also quicker one by one than by halves.
    constexpr size_t kFew = 8;
    const bool ran_away = compiled.outcome == runtime::Compiled::kHang || compiled.out_of_memory;
    const size_t part = ran_away || module.count <= kFew ? 1 : (module.count + 1) / 2;
    for (size_t at = 0; at < module.count; at += part)
      RETURN_IF_ERROR(CompilePart(compiler, trials, build,
                                  {module.first + at, std::min(part, module.count - at)}, modules));
    const auto explains = [](const TrialModule& one) {
      return !one.is_superseded && IsFailure(SymptomOf(one.seen.compiled));
    };
    // A batch may run out of time by its size alone.
    module.is_superseded = compiled.declined() || compiled.outcome == runtime::Compiled::kHang ||
                           std::ranges::any_of(std::span(modules).subspan(before), explains);
  }
  modules.push_back(std::move(module));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<TrialModule>> CompileTrials(const runtime::Compiler& compiler,
                                                       std::span<const Trial> trials,
                                                       const ir::Build& build) {
  std::vector<TrialModule> modules;
  const size_t part = build.language->kernels_in_module;
  for (size_t at = 0; at < trials.size(); at += part)
    RETURN_IF_ERROR(
        CompilePart(compiler, trials, build, {at, std::min(part, trials.size() - at)}, modules));
  return modules;
}

absl::StatusOr<std::vector<TrialModule>> RunTrials(const Testbed& testbed,
                                                   std::span<const Trial> trials,
                                                   const ir::Build& build,
                                                   std::vector<TrialModule> modules) {
  for (TrialModule& module : modules) {
    std::vector<ir::Launch> launches;
    for (size_t i = 0; i < module.count; ++i)
      std::ranges::move(routes::LaunchesOf(trials[module.first + i].test, static_cast<int>(i)),
                        std::back_inserter(launches));
    ASSIGN_OR_RETURN(module.seen, testbed.Run(std::move(module.seen), build, launches));
  }
  return modules;
}

std::vector<Screened> CompareTrials(std::span<const Trial> trials,
                                    std::span<const TrialModule> modules) {
  std::vector<Screened> all(trials.size());
  for (const auto& [first, count, seen, is_superseded] : modules) {
    if (!seen.compiled.ok() && !is_superseded)
      all[first] = {SymptomOf(seen.compiled), first, count, runtime::MessageOf(seen.compiled.log)};
    auto run = seen.results.begin();
    for (size_t i = first; i < first + count && run != seen.results.end(); ++i) {
      Screened& one =
          all[i] = {.first = first, .count = count, .has_stack_frame = run->local_bytes > 0};
      for (const Buffers& expected : trials[i].expected) {
        one.was_run =
            one.was_run || (run->outcome != runtime::RunResult::kRefused && !run->withheld);
        const RunCheck check = CheckRun(*run++, expected);
        if (!one.suspect()) one.hazard = HazardOf(check.cause);
        one.symptom = std::max(one.symptom, check.symptom);
      }
    }
  }
  return all;
}

absl::StatusOr<std::vector<Screened>> Screen(const Testbed& testbed, std::span<const Trial> trials,
                                             const ir::Build& build) {
  ASSIGN_OR_RETURN(std::vector<TrialModule> built,
                   CompileTrials(runtime::HastyPtxas(*testbed.compiler), trials, build));
  ASSIGN_OR_RETURN(const std::vector<TrialModule> run,
                   RunTrials(testbed, trials, build, std::move(built)));
  return CompareTrials(trials, run);
}

}  // namespace warpsmith::oracles
