#include "fuzz/cli/target.h"

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {

absl::StatusOr<StoredFinding> OpenFinding(const Target& target, triage::Store::Access access) {
  StoredFinding found;
  ASSIGN_OR_RETURN(found.store, triage::Store::Open(target.kernel.file, access));
  ASSIGN_OR_RETURN(const triage::Finding finding, found.store->findings().Find(target.id));
  ASSIGN_OR_RETURN(found.details, ReadDetails(target.kernel.file, finding));
  return found;
}

absl::StatusOr<KernelFile> OpenFile(const Target& target) {
  std::error_code ignored;
  if (std::filesystem::is_directory(target.kernel.file, ignored))
    return BadInput(target.kernel.file, " is a folder; give a finding's id after it");
  ToolsetOptions toolset = target.toolset;
  toolset.all_toolchains = true;
  return KernelFile::Load(target.kernel, toolset);
}

absl::StatusOr<Examination> FindFailure(KernelFile& file, const std::string& purpose) {
  ASSIGN_OR_RETURN(const std::vector<Examination> examinations, ExamineFile(file, true));
  const Examination& failing = Worst(examinations);
  if (failing.verdict.is_failure() && !failing.is_between_toolchains) return failing;
  if (failing.verdict.kind >= oracles::Verdict::kNotJudged)
    return absl::FailedPreconditionError(Cat(file.name, ": ", failing.verdict.detail));
  RETURN_IF_ERROR(WithContext(failing.subject->doubt, file.name));
  return BadInput("there is nothing to ", purpose, ": no build fails",
                  file.toolset.gpu ? "" : Cat(" (", kNeedsGpuNotice, ")"));
}

absl::StatusOr<std::vector<triage::VersionResult>> TryEachToolchain(KernelFile& file,
                                                                    const ir::Build& build,
                                                                    const oracles::Verdict& like,
                                                                    int runs) {
  RETURN_IF_ERROR(file.toolset.AddCompilers());
  const std::vector<triage::Configuration> configs = file.toolset.configs();
  std::vector<triage::VersionResult> results;
  for (size_t i = 0; i < configs.size(); ++i) {
    triage::VersionResult& result =
        results.emplace_back(configs[i].toolchain.name(), 0, 0, "lacks this build");
    if (!routes::Supports(configs[i].toolchain, build).ok()) continue;
    ASSIGN_OR_RETURN(const auto subject, file.SubjectFor(i, build));
    if (like.built && subject->launches.empty()) continue;
    ASSIGN_OR_RETURN(result, TryVersion(configs[i], *subject, build, like, runs));
  }
  triage::SortByVersion(results);
  return results;
}

}  // namespace warpsmith::fuzz
