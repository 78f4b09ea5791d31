#include "triage/store/finding_folder.h"

#include <algorithm>

#include "support/status_macros.h"
#include "triage/store/database/backup.h"

namespace warpsmith::triage {
namespace {

constexpr const char* kFindingWriter = "finding";

bool IsRealFolder(const Path& path) { return IsFolder(path) && !IsLink(path); }

bool LiesIn(const Path& path, const Path& folder) {
  std::error_code ignored;
  const Path way = std::filesystem::relative(path, folder, ignored);
  return !way.empty() && *way.begin() != "..";
}

// A folder joins its namesake, and takes a numbered name if something else has its own. Following a
// link to a folder, or copying a folder into itself, might never end.
absl::Status CopyUnderFreeName(const Path& from, const Path& to) {
  if (IsFile(from)) {
    ASSIGN_OR_RETURN(const std::string content, ReadFile(from));
    return WriteUnderFreeName(to, content);
  }
  if (!IsRealFolder(from) || LiesIn(to.parent_path(), from)) return absl::OkStatus();
  Path folder = to;
  for (int number = 2; Exists(folder) && !IsRealFolder(folder); ++number)
    folder = Numbered(to, number);
  RETURN_IF_ERROR(MakeFolders(folder));
  for (const Path& entry : EntriesOf(from))
    RETURN_IF_ERROR(CopyUnderFreeName(entry, folder / entry.filename()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Files> ReadExample(const Path& folder, const std::string& id) {
  Files files;
  for (const std::string& name : ExampleFiles()) {
    files[name] = "";
    if (!IsFile(folder / name)) continue;
    ASSIGN_OR_RETURN(files[name], ReadFile(folder / name));
  }
  ASSIGN_OR_RETURN(Json json, ReadFindingJson(folder));
  json["id"] = id;
  files["finding.json"] = Dump(json) + "\n";
  return files;
}

Files ReadCppCase(const Path& folder) {
  Files files;
  for (const char* name : kCppFiles) {
    if (IsFile(folder / name)) files[name] = ReadFile(folder / name).value_or("");
  }
  return files;
}

absl::StatusOr<std::optional<std::string>> PlaceExample(const Path& campaign,
                                                        const Finding& finding, const Files& files,
                                                        const std::string& before) {
  const Path group = Path(finding.folder).parent_path();
  if (Path(before).parent_path() == group) {
    OutputFolder folder(campaign / before, kFindingWriter);
    if (!folder.Check(files).ok()) return std::nullopt;
    RETURN_IF_ERROR(folder.Write(files, campaign));
    return before;
  }
  Files all = files;
  if (!before.empty()) all.merge(ReadCppCase(campaign / before));
  OutputFolder folder = FreeFolder(campaign / finding.folder, kFindingWriter, all);
  RETURN_IF_ERROR(folder.Write(all, campaign));
  if (!before.empty()) RETURN_IF_ERROR(CopyNotes(campaign / before, folder.path()));
  return (group / folder.path().filename()).string();
}

absl::StatusOr<bool> AddCppCase(const Path& campaign, const std::string& folder,
                                const Files& files) {
  OutputFolder output(campaign / folder, kFindingWriter);
  if (files.empty() || !output.Check(files).ok()) return false;
  RETURN_IF_ERROR(output.Write(files, campaign));
  return true;
}

absl::Status CopyNotes(const Path& from, const Path& to) {
  const OutputFolder source(from, kFindingWriter);
  const Path backup = Backup::OfFinding(from, "").File();
  for (const Path& entry : EntriesOf(from)) {
    const std::string name = entry.filename();
    if (entry == backup || name == source.manifest_name() ||
        std::ranges::count(ExampleFiles(), name) + std::ranges::count(kCppFiles, name) > 0)
      continue;
    RETURN_IF_ERROR(CopyUnderFreeName(entry, to / name));
  }
  return absl::OkStatus();
}

bool IsUntouched(const Path& folder) {
  const OutputFolder output(folder, kFindingWriter);
  const Path backup = Backup::OfFinding(folder, "").File();
  std::error_code ignored;
  return !std::filesystem::is_symlink(folder, ignored) &&
         std::ranges::all_of(EntriesOf(folder), [&](const Path& entry) {
           return entry == backup || output.Owns(entry.filename());
         });
}

void RemoveIfUntouched(const Path& folder) {
  const bool is_untouched = IsUntouched(folder);
  // It is of no entry now, whatever else stays.
  Backup::OfFinding(folder, "").Remove();
  if (is_untouched) OutputFolder(folder, kFindingWriter).Remove();
}

}  // namespace warpsmith::triage
