// How commands record what a GPU says of a campaign's findings.
#include <algorithm>

#include "fuzz/cli/commands/commands.h"
#include "support/status_macros.h"
#include "triage/confirm_findings.h"

namespace warpsmith::fuzz {

absl::Status ConfirmStored(triage::Store& store, const std::string& id, const Toolset& toolset) {
  const std::optional<runtime::DeviceInfo> gpu = toolset.gpu_info();
  if (!gpu) return absl::OkStatus();
  ASSIGN_OR_RETURN(const triage::Finding finding, store.findings().Find(id));
  ASSIGN_OR_RETURN(triage::FindingDetails details, ReadDetails(store.folder(), finding));
  ASSIGN_OR_RETURN(const std::string news,
                   ConfirmFinding(store, std::move(details), toolset.configs(), *gpu));
  if (!news.empty()) std::cerr << news << '\n';
  return absl::OkStatus();
}

absl::Status ConfirmIfFinding(const KernelFile& file) {
  std::error_code ignored;
  const Path path = std::filesystem::canonical(file.name, ignored);
  const std::optional<runtime::DeviceInfo> gpu = file.toolset.gpu_info();
  if (!gpu || !gpu->Runs(file.build.arch) || path.filename() != "case.ws") return absl::OkStatus();
  const Path campaign = path.parent_path().parent_path().parent_path();
  const absl::StatusOr<StoredFinding> found =
      OpenFinding(campaign, path.parent_path().lexically_relative(campaign), triage::Store::kRead);
  if (!found.ok() || !AwaitsGpu(found->details.finding) ||
      found->details.reduced.test.build != file.build)
    return absl::OkStatus();
  // The folder may be another person's, which is no reason for `check` to fail.
  const auto store = triage::Store::Open(campaign, triage::Store::kAnnotate);
  const absl::Status status =
      store.ok() ? ConfirmStored(**store, found->details.finding.id, file.toolset) : store.status();
  if (status.ok() || absl::IsAborted(status)) return status;
  std::cerr << "what the GPU says is not recorded: " << status.message() << '\n';
  return absl::OkStatus();
}

absl::Status ConfirmCampaign(const std::string& folder, ToolsetOptions toolset_options) {
  ASSIGN_OR_RETURN(const auto store, triage::Store::Open(folder, triage::Store::kAnnotate));
  ASSIGN_OR_RETURN(const std::vector<triage::Finding> findings, store->findings().Read());
  if (toolset_options.on == "cpu" || std::ranges::none_of(findings, triage::AwaitsGpu))
    return absl::OkStatus();
  toolset_options.all_toolchains = true;
  ASSIGN_OR_RETURN(Toolset toolset, Toolset::Open(toolset_options));
  const std::optional<runtime::DeviceInfo> gpu = toolset.gpu_info();
  if (!gpu || !toolset.AddCompilers().ok()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto news, ConfirmFindings(*store, toolset.configs(), *gpu));
  for (const std::string& one : news) std::cerr << one << '\n';
  return absl::OkStatus();
}

}  // namespace warpsmith::fuzz
