// A finding's folder: its example, and all that is known of it. docs/formats.md lists the files.
#pragma once

#include <optional>
#include <string>

#include "runtime/device.h"
#include "runtime/files.h"
#include "triage/explain/explanation.h"
#include "triage/finding.h"
#include "triage/json.h"

namespace warpsmith {

inline constexpr int kFindingVersion = 2;

inline constexpr std::array kDossierGroups = {"findings", "flaky", "disputed"};

struct Environment {
  Toolchain toolchain;
  std::optional<DeviceInfo> gpu;
};

struct Dossier {
  Finding finding;
  Failure reduced;
  Case original;
  Environment environment;
  Explanation explanation = {};
};

// Writes the whole folder under another name first, so that it is never seen half done. If the
// finding had a folder, `before`, this takes its place.
absl::Status WriteDossier(const Path& campaign, const Dossier& dossier,
                          const std::string& before = "");
// Another campaign's folder `from`, as that of `finding`. A case from C++ that it had stays.
absl::Status CopyDossier(const Path& from, const Path& campaign, const Finding& finding);
// After a run that died while it filed one: leaves the folders of `findings`, and no others. What
// it was filing is still queued.
void RecoverDossiers(const Path& campaign, const std::vector<Finding>& findings);
// Adds a case that reaches the bug from C++.
absl::Status WriteCppCase(const Path& folder, const Case& test);
absl::Status CopyCppCase(const Path& from, const Path& to);
absl::Status WriteVersions(const Path& folder, const std::vector<VersionResult>& versions);

absl::StatusOr<Json> ReadFindingJson(const Path& folder);
// All but the original. Of the environment it has only the names.
absl::StatusOr<Dossier> ReadDossier(const Path& campaign, const Finding& finding);

// As `show` prints it.
std::string SummaryOf(const Dossier& dossier);
// What to check before reporting it. Empty if there is nothing.
std::string CaveatOf(const Dossier& dossier);

}  // namespace warpsmith
