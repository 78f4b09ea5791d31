// A file that Warpsmith writes where a person's may be. Its last line is a seal: a comment with the
// writer's name and a checksum. So any later run can tell its own unchanged output, which it may
// replace, from all else, however the file was copied in between.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

namespace warpsmith::inline support {

struct OutputKind {
  std::string_view writer;  // As "warpsmith reduce".
  std::string_view comment_start = "//";
  std::string_view comment_end = {};
  // Whether a file with no seal has the form of this output. As nothing shows it to be unchanged,
  // a copy of it is kept when it is replaced.
  bool (*resembles)(const std::string& text) = nullptr;
};

std::string Sealed(std::string text, const OutputKind& kind);
// Less its seal. Nothing unless it is a regular file that this writer sealed, and is unchanged.
std::optional<std::string> ReadSealed(const Path& path, const OutputKind& kind);

// Fails if WriteOutput would, so that a command can refuse before it does any work.
absl::Status CheckOutput(const Path& path, const OutputKind& kind);
// It follows links, and also writes to a device, a pipe or an empty file.
absl::Status WriteOutput(const Path& path, const std::string& text, const OutputKind& kind);

// Standard output, a pipe or a device, none of which holds anything to lose.
bool IsStream(const Path& path);
// A link counts, wherever it leads.
bool Exists(const Path& path);
// Fails if something other than a folder is there.
absl::Status CheckFolder(const Path& path);
// The error that says why `path` is not written.
absl::Status InTheWay(const Path& path);
// `path` for 1, and then PATH.2, PATH.3 and so on.
Path Numbered(const Path& path, int number);
// Writes to the first of those that is free, unless one before it has `content` already.
absl::Status WriteUnderFreeName(const Path& path, const std::string& content);
// As PATH.old, or the first free name after that.
absl::Status KeepCopy(const Path& path, const std::string& content);

}  // namespace warpsmith::inline support
