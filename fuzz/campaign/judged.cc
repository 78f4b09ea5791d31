#include "fuzz/campaign/judged.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// Empty if it was judged.
std::string WhyNotJudged(const oracles::Observation& seen,
                         std::span<const runtime::RunResult> runs) {
  if (!seen.Reached(runtime::Executor::kMachineCode)) return "nothing here runs its machine code";
  for (const runtime::RunResult& run : runs) {
    if (run.withheld) return "it might never have ended on the GPU";
    if (run.outcome == runtime::RunResult::kRefused)
      return run.message.empty() ? "it was not launched" : Split(run.message, '\n')[0];
  }
  return "";
}

}  // namespace

void CountJudged(std::span<const oracles::Trial> trials, const ir::Build& build,
                 std::span<const oracles::TrialModule> modules,
                 std::span<const oracles::Screened> screened, triage::Totals& totals) {
  std::vector<std::string> reasons(trials.size(), "a compiler met a limit");
  for (const auto& [first, count, seen, is_superseded] : modules) {
    std::span<const runtime::RunResult> left = seen.results;
    for (size_t i = first; i < first + count && seen.compiled.ok(); ++i) {
      const size_t launches = std::min(trials[i].test.inputs.size(), left.size());
      reasons[i] = WhyNotJudged(seen, left.first(launches));
      left = left.subspan(launches);
    }
  }
  const std::string target = build.arch.name();
  totals[kKernelsOfTarget + target] += std::ssize(trials);
  for (size_t i = 0; i < trials.size(); ++i) {
    const bool is_judged = reasons[i].empty() || screened[i].suspect();
    ++totals[is_judged ? kJudgedOfTarget + target
                       : Cat(kUnjudgedOfTarget, target, " ", reasons[i])];
  }
}

}  // namespace warpsmith::fuzz
