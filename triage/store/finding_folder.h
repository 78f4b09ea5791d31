// A finding's folder on disk, in which a person may have edited files or left notes.
#pragma once

#include "support/output_folder.h"
#include "triage/store/finding_details.h"

namespace warpsmith::triage {

// The example that a folder holds, as that of the finding `id`.
absl::StatusOr<Files> ReadExample(const Path& folder, const std::string& id);
// Its case that reaches the bug from C++.
Files ReadCppCase(const Path& folder);

// Writes the example of `finding`, whose folder so far was `before`, if it had one. Gives the
// folder that it went to, within the campaign's. Gives nothing, and keeps the old example whole, if
// a person has changed one of its files.
absl::StatusOr<std::optional<std::string>> PlaceExample(const Path& campaign,
                                                        const Finding& finding, const Files& files,
                                                        const std::string& before);
// Says whether it could: a person's files may have those names.
absl::StatusOr<bool> AddCppCase(const Path& campaign, const std::string& folder,
                                const Files& files);
// Copies the files and folders that a person has added to `from`. It overwrites nothing.
absl::Status CopyNotes(const Path& from, const Path& to);

// Whether all in it is known to be as Warpsmith wrote it.
bool IsUntouched(const Path& folder);
// One that is not untouched stays whole.
void RemoveIfUntouched(const Path& folder);

}  // namespace warpsmith::triage
