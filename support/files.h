#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace warpsmith::inline support {

using Path = std::filesystem::path;

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

absl::StatusOr<std::string> ReadFile(const Path& path, size_t most_bytes = kMaxFileBytes);
absl::Status WriteFile(const Path& path, std::string_view content);
// Whatever happens, `path` holds either what it held before or all of `content`.
absl::Status ReplaceFile(const Path& path, std::string_view content);
absl::Status MoveTo(const Path& from, const Path& to);
absl::Status MakeFolders(const Path& path);

// The first two follow links.
bool IsFile(const Path& path);
bool IsFolder(const Path& path);
bool IsLink(const Path& path);
// False for NFS, Lustre and whatever else is not known to be a disk or the memory of this machine.
bool IsOnLocalDisk(const Path& path);
// Those whose names start with `prefix`, sorted. None if the folder cannot be read.
std::vector<Path> EntriesOf(const Path& folder, std::string_view prefix = "");

// The error in `errno`, after what was being done.
absl::Status SystemError(std::string_view doing);

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_;
};

// A fresh folder that goes, with all in it, when this does.
class TemporaryFolder {
 public:
  // By default in the system's place for them.
  static absl::StatusOr<TemporaryFolder> Make(const Path& within = {});
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  explicit TemporaryFolder(Path path) : path_(std::move(path)) {}

  Path path_;
};

}  // namespace warpsmith::inline support
