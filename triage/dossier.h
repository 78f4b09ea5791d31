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
