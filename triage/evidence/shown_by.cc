#include "triage/evidence/shown_by.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::triage {

std::string Name(ShownBy shown_by) {
  return std::string(kShownByNames[static_cast<size_t>(shown_by)]);
}

absl::StatusOr<ShownBy> ParseShownBy(std::string_view name) {
  const auto* found = std::ranges::find(kShownByNames, name);
  if (found == kShownByNames.end())
    return BadInput(Quoted(name), " is nothing that shows a failure");
  return static_cast<ShownBy>(found - kShownByNames.begin());
}

ShownBy ShownByOf(runtime::Executor::Reach reach) {
  if (reach == runtime::Executor::kHardware) return ShownBy::kHardware;
  return reach == runtime::Executor::kMachineCode ? ShownBy::kInterpreter : ShownBy::kEmulator;
}

ShownBy ShownByOf(const oracles::Verdict& verdict) {
  return verdict.built ? ShownByOf(verdict.shown_by) : ShownBy::kCompiler;
}

runtime::Executor::Reach ReachOf(ShownBy shown_by) {
  if (shown_by == ShownBy::kHardware) return runtime::Executor::kHardware;
  return shown_by == ShownBy::kInterpreter ? runtime::Executor::kMachineCode
                                           : runtime::Executor::kPtx;
}

ShownBy ShownByOfOldRecord(oracles::VerdictClass verdict, bool had_gpu) {
  if (!verdict.verdict().built) return ShownBy::kCompiler;
  return had_gpu || verdict.needs_machine_code() ? ShownBy::kHardware : ShownBy::kEmulator;
}

}  // namespace warpsmith::triage
