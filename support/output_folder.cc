#include "support/output_folder.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "support/bits.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::inline support {
namespace {

constexpr OutputKind kManifest = {"warpsmith", "#"};

std::string ChecksumOf(const std::string& content) {
  return absl::StrFormat("%016x", StableHash(content));
}

// Nothing for a link, which is always a person's.
std::optional<std::string> PlainContent(const Path& path) {
  if (IsLink(path) || !IsFile(path)) return std::nullopt;
  absl::StatusOr<std::string> content = ReadFile(path);
  return content.ok() ? std::optional(*std::move(content)) : std::nullopt;
}

}  // namespace

OutputFolder::OutputFolder(Path folder, const std::string& writer)
    : folder_(std::move(folder)), manifest_name_(".warpsmith-" + writer) {
  for (const std::string& line :
       Split(ReadSealed(folder_ / manifest_name_, kManifest).value_or(""), '\n')) {
    if (const size_t space = line.find(' '); space != std::string::npos)
      owned_.emplace(line.substr(space + 1), line.substr(0, space));
  }
}

bool OutputFolder::Owns(const std::string& name) const {
  if (name == manifest_name_) return ReadSealed(folder_ / name, kManifest).has_value();
  const std::optional<std::string> content = PlainContent(folder_ / name);
  return content && owned_.contains({name, ChecksumOf(*content)});
}

void OutputFolder::Claim(const std::string& name) {
  if (const std::optional<std::string> content = PlainContent(folder_ / name))
    owned_.emplace(name, ChecksumOf(*content));
}

bool OutputFolder::Holds(const std::string& name, const std::string& content) const {
  return PlainContent(folder_ / name) == content;
}

absl::Status OutputFolder::Check(const Files& files) const {
  RETURN_IF_ERROR(CheckFolder(folder_));
  if (Exists(folder_ / manifest_name_) && !Owns(manifest_name_))
    return InTheWay(folder_ / manifest_name_);
  for (const auto& [name, content] : files) {
    if (!content.empty() && Exists(folder_ / name) && !Owns(name) && !Holds(name, content) &&
        !Holds(name, ""))
      return InTheWay(folder_ / name);
  }
  return absl::OkStatus();
}

absl::Status OutputFolder::Write(const Files& files, const Path& scratch) {
  RETURN_IF_ERROR(Check(files));
  // A folder with no manifest that holds just what is to be written is the writer's own.
  const bool is_as_written =
      !Exists(folder_ / manifest_name_) && std::ranges::all_of(files, [&](const auto& file) {
        return file.second.empty() || Holds(file.first, file.second);
      });
  // The manifest goes first and has both checksums of a file, so a kill disowns nothing.
  std::erase_if(owned_, [&](const auto& entry) {
    const std::optional<std::string> content = PlainContent(folder_ / entry.first);
    return !content || ChecksumOf(*content) != entry.second;
  });
  Files changes;
  for (const auto& [name, content] : files) {
    if (content.empty() ? Owns(name) : !Holds(name, content)) changes.emplace(name, content);
    if (!content.empty() && (is_as_written || changes.contains(name)))
      owned_.emplace(name, ChecksumOf(content));
  }
  std::string manifest;
  for (const auto& [name, checksum] : owned_) Append(manifest, checksum, " ", name, "\n");
  manifest = Sealed(manifest, kManifest);
  if (changes.empty() && Holds(manifest_name_, manifest)) return absl::OkStatus();

  ASSIGN_OR_RETURN(const TemporaryFolder work, TemporaryFolder::Make(scratch));
  const Path draft = work.path() / "draft";
  RETURN_IF_ERROR(MakeFolders(draft));
  RETURN_IF_ERROR(WriteFile(draft / manifest_name_, manifest));
  for (const auto& [name, content] : changes) {
    if (!content.empty()) RETURN_IF_ERROR(WriteFile(draft / name, content));
  }
  if (!Exists(folder_)) {
    RETURN_IF_ERROR(MakeFolders(std::filesystem::absolute(folder_).parent_path()));
    return MoveTo(draft, folder_);
  }
  RETURN_IF_ERROR(MoveTo(draft / manifest_name_, folder_ / manifest_name_));
  for (const auto& [name, content] : changes) {
    std::error_code ignored;
    if (content.empty()) std::filesystem::remove(folder_ / name, ignored);
    if (!content.empty()) RETURN_IF_ERROR(MoveTo(draft / name, folder_ / name));
  }
  return absl::OkStatus();
}

void OutputFolder::Remove() {
  std::error_code ignored;
  for (const Path& entry : EntriesOf(folder_)) {
    if (Owns(entry.filename())) std::filesystem::remove(entry, ignored);
  }
  if (!IsLink(folder_) && IsFolder(folder_)) std::filesystem::remove(folder_, ignored);
}

OutputFolder FreeFolder(const Path& path, const std::string& writer, const Files& files) {
  for (int number = 1;; ++number) {
    OutputFolder folder(Numbered(path, number), writer);
    if (!IsLink(folder.path()) && folder.Check(files).ok()) return folder;
  }
}

}  // namespace warpsmith::inline support
