#include "fuzz/target.h"

#include "ir/status_macros.h"
#include "ir/text.h"

namespace warpsmith {

absl::StatusOr<StoredFinding> OpenFinding(const Target& target, Store::Access access) {
  StoredFinding found;
  ASSIGN_OR_RETURN(found.store, Store::Open(target.kernel.file, access));
  ASSIGN_OR_RETURN(const Finding finding, found.store->Find(target.id));
  ASSIGN_OR_RETURN(found.dossier, ReadDossier(target.kernel.file, finding));
  return found;
}

absl::StatusOr<KernelFile> OpenFile(const Target& target) {
  std::error_code ignored;
  if (std::filesystem::is_directory(target.kernel.file, ignored))
    return BadInput(target.kernel.file, " is a folder; give a finding's id after it");
  LabOptions lab = target.lab;
  lab.all_toolchains = true;
  return KernelFile::Load(target.kernel, lab);
}

absl::StatusOr<Examination> FindFailure(KernelFile& file, const std::string& purpose) {
  ASSIGN_OR_RETURN(const std::vector<Examination> examinations, ExamineFile(file, true));
  const Examination& failing = Worst(examinations);
  if (failing.verdict.is_failure() && !failing.is_between_toolchains) return failing;
  if (failing.verdict.kind >= Verdict::kNotJudged)
    return absl::FailedPreconditionError(Cat(file.name, ": ", failing.verdict.detail));
  RETURN_IF_ERROR(WithContext(failing.subject->doubt, file.name));
  return BadInput("there is nothing to ", purpose, ": no build fails",
                  file.lab.gpu ? "" : Cat(" (", kNeedsGpuNotice, ")"));
}

absl::StatusOr<std::vector<VersionResult>> TryEachToolchain(KernelFile& file, const Build& build,
                                                            const Verdict& like, int runs) {
  RETURN_IF_ERROR(file.lab.AddCompilers());
  const std::vector<Rig> rigs = file.lab.rigs();
  std::vector<VersionResult> results;
  for (size_t i = 0; i < rigs.size(); ++i) {
    VersionResult& result =
        results.emplace_back(rigs[i].toolchain.name(), 0, 0, "lacks this build");
    if (!rigs[i].toolchain.Supports(build).ok()) continue;
    ASSIGN_OR_RETURN(const auto subject, file.SubjectFor(i, build));
    if (like.built && subject->launches.empty()) continue;
    ASSIGN_OR_RETURN(result, TryVersion(rigs[i], *subject, build, like, runs));
  }
  SortByVersion(results);
  return results;
}

}  // namespace warpsmith
