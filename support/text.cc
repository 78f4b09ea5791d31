#include "support/text.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace warpsmith::inline support {

std::string NumberAfter(std::string_view text, std::string_view mark) {
  if (!Contains(text, mark)) return "";
  text.remove_prefix(text.find(mark) + mark.size());
  return std::string(text.substr(0, text.find_first_not_of("0123456789.")));
}

std::vector<std::string> Split(std::string_view text, char separator) {
  return absl::StrSplit(ForAbseil(text), separator);
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 60;
  return Cat("'", absl::CHexEscape(ForAbseil(text.substr(0, kLongest))),
             text.size() > kLongest ? "...'" : "'");
}

std::string ShellWord(std::string_view word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-./:=,+").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return Cat("'", absl::StrReplaceAll(ForAbseil(word), {{"'", "'\\''"}}), "'");
}

}  // namespace warpsmith::inline support
