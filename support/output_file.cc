#include "support/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <iostream>

#include "absl/strings/str_format.h"
#include "support/bits.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::inline support {
namespace {

std::string SealStart(const OutputKind& kind) {
  return Cat(kind.comment_start, " Written by ", kind.writer, ", checksum ");
}

std::optional<std::string> Unsealed(const std::string& text, const OutputKind& kind) {
  std::string body = text.substr(0, text.rfind(SealStart(kind)));
  if (Sealed(body, kind) != text) return std::nullopt;
  return body;
}

// Standard output or error, if `path` is a link to it. Opening that anew would truncate a log.
std::ostream* StreamAt(const Path& path) {
  struct stat named{};
  if (!IsLink(path) || stat(path.c_str(), &named) != 0) return nullptr;
  for (const int number : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open{};
    if (fstat(number, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino)
      return number == STDOUT_FILENO ? &std::cout : &std::cerr;
  }
  return nullptr;
}

// What is at `path` and may be replaced only if a copy is kept. Empty if nothing is.
absl::StatusOr<std::string> ContentInDoubt(const Path& path, const OutputKind& kind) {
  if (IsStream(path)) return "";
  std::error_code ignored;
  if (std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found) {
    const Path folder = std::filesystem::absolute(path).parent_path();
    if (access((folder / ".").c_str(), W_OK) != 0)
      return SystemError("write in " + folder.string());
    return "";
  }
  if (!IsFile(path)) return InTheWay(path);
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  if (text.empty() || Unsealed(text, kind)) return "";
  if (kind.resembles == nullptr || Contains(text, SealStart(kind)) || !kind.resembles(text))
    return InTheWay(path);
  return text;
}

}  // namespace

std::string Sealed(std::string text, const OutputKind& kind) {
  if (!text.ends_with('\n')) text += '\n';
  const std::string checksum = absl::StrFormat("%016x", StableHash(text));
  Append(text, SealStart(kind), checksum, kind.comment_end.empty() ? "" : " ", kind.comment_end,
         "\n");
  return text;
}

std::optional<std::string> ReadSealed(const Path& path, const OutputKind& kind) {
  if (IsLink(path) || !IsFile(path)) return std::nullopt;
  return Unsealed(ReadFile(path).value_or(""), kind);
}

absl::Status CheckOutput(const Path& path, const OutputKind& kind) {
  return ContentInDoubt(path, kind).status();
}

absl::Status WriteOutput(const Path& path, const std::string& text, const OutputKind& kind) {
  if (std::ostream* stream = StreamAt(path))
    return *stream << Sealed(text, kind) << std::flush ? absl::OkStatus()
                                                       : SystemError("write " + path.string());
  ASSIGN_OR_RETURN(const std::string old, ContentInDoubt(path, kind));
  if (!old.empty() && old != text) RETURN_IF_ERROR(KeepCopy(path, old));
  return ReplaceFile(path, Sealed(text, kind));
}

bool IsStream(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_character_file(path, ignored) ||
         std::filesystem::is_fifo(path, ignored) || StreamAt(path) != nullptr;
}

bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

absl::Status CheckFolder(const Path& path) {
  if (!Exists(path) || IsFolder(path)) return absl::OkStatus();
  return BadInput(path.string(), " is in the way of a folder of that name; move it, or write ",
                  "somewhere else");
}

absl::Status InTheWay(const Path& path) {
  return BadInput(path.string(), " is in the way: this command did not write it, or it has been ",
                  "changed since; move it, or write somewhere else");
}

Path Numbered(const Path& path, int number) {
  return number == 1 ? path : Path(Cat(path.string(), ".", number));
}

absl::Status WriteUnderFreeName(const Path& path, const std::string& content) {
  for (int number = 1;; ++number) {
    const Path name = Numbered(path, number);
    if (!Exists(name)) return ReplaceFile(name, content);
    if (IsFile(name) && ReadFile(name).value_or("") == content) return absl::OkStatus();
  }
}

absl::Status KeepCopy(const Path& path, const std::string& content) {
  return WriteUnderFreeName(path.string() + ".old", content);
}

}  // namespace warpsmith::inline support
