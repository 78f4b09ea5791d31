#include "triage/confirm_findings.h"

#include <algorithm>

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {

bool AwaitsGpu(const Finding& finding) {
  return finding.is_finding() &&
         IsOneOf(finding.shown_by, {ShownBy::kEmulator, ShownBy::kInterpreter});
}

absl::StatusOr<std::string> ConfirmFinding(Store& store, FindingDetails details,
                                           std::span<const Configuration> configs,
                                           const runtime::DeviceInfo& gpu) {
  Finding& finding = details.finding;
  const runtime::Toolchain& own = details.environment.toolchain;
  // Another compiler of the same version says nothing of the one that showed it.
  const auto config = std::ranges::find_if(configs, [&](const Configuration& one) {
    return one.toolchain.portable_selector() == own.selector && one.toolchain.name() == own.name();
  });
  if (!AwaitsGpu(finding) || details.kernel || config == configs.end()) return "";
  ASSIGN_OR_RETURN(finding.confirmation, ConfirmOnGpu(config->testbed, details.reduced));
  if (finding.confirmation == Confirmation::kUntried) return "";
  oracles::Verdict& verdict = details.reduced.verdict;
  verdict = AfterConfirmation(std::move(verdict), finding.confirmation);
  finding.verdict = oracles::VerdictClass::Of(verdict);
  finding.shown_by = ShownByOf(verdict);
  if (!verdict.is_bug()) finding.title = Cat(verdict.name(), ": ", finding.title);
  details.environment.gpu = gpu;
  RETURN_IF_ERROR(store.findings().SaveConfirmation(details));
  return Cat(finding.id, verdict.is_bug() ? " is" : " is now disputed, as it is", " shown by ",
             ShownByText(details));
}

absl::StatusOr<std::vector<std::string>> ConfirmFindings(Store& store,
                                                         std::span<const Configuration> configs,
                                                         const runtime::DeviceInfo& gpu) {
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store.findings().Read());
  std::vector<std::string> news;
  for (const Finding& finding : findings) {
    if (!AwaitsGpu(finding) || finding.confirmation != Confirmation::kUntried) continue;
    absl::StatusOr<FindingDetails> details = ReadDetails(store.folder(), finding);
    if (!details.ok() || !IsSafeToLaunch(details->reduced.verdict)) continue;
    const absl::StatusOr<std::string> one =
        ConfirmFinding(store, *std::move(details), configs, gpu);
    if (absl::IsAborted(one.status()) || absl::IsCancelled(one.status())) return one.status();
    // One finding must not keep a campaign from resuming.
    std::string text =
        one.value_or(Cat(finding.id, " could not be tried on the GPU: ", one.status().message()));
    if (!text.empty()) news.push_back(std::move(text));
  }
  return news;
}

}  // namespace warpsmith::triage
