// String and error helpers that accept std::string_view, which Debian 12's Abseil does not.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace warpsmith::inline support {

template <typename T>
const T& ForAbseil(const T& value) {
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used within one expression.
}
inline absl::string_view ForAbseil(std::string_view text) { return {text.data(), text.size()}; }

template <typename... Pieces>
std::string Cat(const Pieces&... pieces) {
  return absl::StrCat(ForAbseil(pieces)...);
}

template <typename... Pieces>
void Append(std::string& text, const Pieces&... pieces) {
  absl::StrAppend(&text, ForAbseil(pieces)...);
}

template <typename... Pieces>
absl::Status BadInput(const Pieces&... pieces) {
  return absl::InvalidArgumentError(Cat(pieces...));
}

inline absl::Status Require(bool holds, std::string_view rule) {
  return holds ? absl::OkStatus() : BadInput(rule);
}

// The same error, with where it arose in front.
inline absl::Status WithContext(const absl::Status& status, std::string_view context) {
  return status.ok() || context.empty()
             ? status
             : absl::Status(status.code(), Cat(context, ": ", status.message()));
}

inline void Extend(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

template <typename T, typename Choice>
bool IsOneOf(const T& value, std::initializer_list<Choice> choices) {
  return std::find(choices.begin(), choices.end(), value) != choices.end();
}

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The digits and dots that follow the first `mark`. Empty if there is none.
std::string NumberAfter(std::string_view text, std::string_view mark);

std::vector<std::string> Split(std::string_view text, char separator);
std::string_view WithoutByteOrderMark(std::string_view text);

// `text` in quotes for a message: cut short, and with control characters escaped.
std::string Quoted(std::string_view text);

// `word` as one argument of a POSIX shell command.
std::string ShellWord(std::string_view word);

}  // namespace warpsmith::inline support
