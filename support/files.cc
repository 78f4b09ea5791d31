#include "support/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/text.h"

namespace warpsmith::inline support {
namespace {

absl::Status WriteAll(const FileDescriptor& file, const Path& path, std::string_view content) {
  if (file.get() < 0) return SystemError("write " + path.string());
  while (!content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    if (count < 0) return SystemError("write " + path.string());
    content.remove_prefix(count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SystemError(std::string_view doing) {
  return absl::UnavailableError(
      Cat("cannot ", doing, ": ", std::generic_category().message(errno)));
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

absl::StatusOr<std::string> ReadFile(const Path& path, size_t most_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) return SystemError("read " + path.string());
  std::string content;
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) return SystemError("read " + path.string());
    content.append(chunk.data(), count);
    if (content.size() > most_bytes)
      return BadInput(path.string(), " is over the limit of ", most_bytes >> 20, " MiB");
  }
  return content;
}

absl::Status WriteFile(const Path& path, std::string_view content) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return WriteAll(file, path, content);
}

absl::Status MoveTo(const Path& from, const Path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return SystemError("write " + to.string());
  return absl::OkStatus();
}

absl::Status ReplaceFile(const Path& path, std::string_view content) {
  std::error_code error;
  // Renaming over a device or a link would replace the node itself.
  if (std::filesystem::is_other(path, error) || IsLink(path)) return WriteFile(path, content);
  Path draft;
  FileDescriptor file;
  for (int number = getpid(); file.get() < 0; ++number) {
    draft = Cat(path.string(), ".", number, ".part");
    file = FileDescriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file.get() < 0 && errno != EEXIST) return SystemError("write " + path.string());
  }
  if (struct stat old{}; stat(path.c_str(), &old) == 0) fchmod(file.get(), old.st_mode & 0777);
  absl::Status status = WriteAll(file, path, content);
  if (status.ok()) status = MoveTo(draft, path);
  if (!status.ok()) unlink(draft.c_str());
  return status;
}

absl::Status MakeFolders(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(
      Cat("cannot make the folder ", path.string(), ": ", error.message()));
}

bool IsFile(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool IsFolder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool IsLink(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_symlink(path, ignored);
}

bool IsOnLocalDisk(const Path& path) {
  constexpr int64_t kZfs = 0x2fc12fc1;
  constexpr auto kLocal =
      std::to_array<int64_t>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                              F2FS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC, kZfs});
  struct statfs system{};
  return statfs(path.c_str(), &system) == 0 && std::ranges::count(kLocal, system.f_type) > 0;
}

std::vector<Path> EntriesOf(const Path& folder, std::string_view prefix) {
  std::vector<Path> entries;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

absl::StatusOr<TemporaryFolder> TemporaryFolder::Make(const Path& within) {
  std::error_code error;
  const Path parent = within.empty() ? std::filesystem::temp_directory_path(error) : within;
  std::string name = std::filesystem::absolute(error ? Path("/tmp") : parent) / "warpsmith-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return SystemError("make the temporary folder " + name);
  return TemporaryFolder(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace warpsmith::inline support
