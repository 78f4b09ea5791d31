#include "ptx/tokens.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::ptx {
namespace {

bool IsOfWord(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '$'; }

size_t EndOfWord(std::string_view text, size_t at) {
  while (at < text.size() && IsOfWord(text[at])) ++at;
  return at;
}

size_t EndOfDigits(std::string_view text, size_t at) {
  while (at < text.size() && absl::ascii_isdigit(text[at])) ++at;
  return at;
}

// Of the digits, point and exponent that `text` starts with.
size_t EndOfDecimal(std::string_view text) {
  size_t at = EndOfDigits(text, 0);
  if (at < text.size() && text[at] == '.') at = EndOfDigits(text, at + 1);
  if (at + 1 >= text.size() || absl::ascii_tolower(text[at]) != 'e') return at;
  const size_t digits = at + (text[at + 1] == '+' || text[at + 1] == '-' ? 2 : 1);
  const size_t end = EndOfDigits(text, digits);
  return end > digits ? end : at;
}

// .5 is a number, and .5d a modifier.
bool StartsWithFraction(std::string_view text) {
  if (text.size() < 2 || text[0] != '.' || !absl::ascii_isdigit(text[1])) return false;
  const size_t end = EndOfDecimal(text);
  return EndOfWord(text, end) == end;
}

// The C preprocessor leaves lines such as # 12 "a.ptx". ptxas takes no other of its lines.
Scanner::Lexeme LineMarkerOrHash(std::string_view text) {
  const size_t number = text.find_first_not_of(" \t", text.starts_with("#line") ? 5 : 1);
  if (number == std::string_view::npos || !absl::ascii_isdigit(text[number])) return {1};
  return {std::min(text.find_first_of("\r\n"), text.size()), true};
}

Scanner::Lexeme LexemeAt(std::string_view text) {
  const char first = text[0];
  if (absl::ascii_isdigit(first) || StartsWithFraction(text))
    return {EndOfWord(text, EndOfDecimal(text))};
  if (IsOfWord(first) || first == '%') return {EndOfWord(text, 1)};
  if (first == '.') {
    size_t end = EndOfWord(text, 1);
    while (text.substr(end).starts_with("::")) end = EndOfWord(text, end + 2);
    return {end};
  }
  if (first == ',' || first == ';' || text.size() == 1) return {1};
  if (first == '"') return {std::min(text.find('"', 1), text.size() - 1) + 1};
  if (first == '#') return LineMarkerOrHash(text);
  if (IsOneOf(text.substr(0, 2), {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"})) return {2};
  return {1};
}

}  // namespace

Scanner Scan(std::string_view text) { return {text, "", LexemeAt}; }

bool IsNumber(std::string_view token) {
  return !token.empty() && (absl::ascii_isdigit(token[0]) || StartsWithFraction(token));
}

std::string_view TakeName(Scanner& in) {
  if (!IsName(in.Peek())) in.FailExpecting("a name");
  return in.Take();
}

void Lack(Scanner& in, std::string_view what) {
  in.Fail(absl::UnimplementedError(Cat("the emulator lacks ", what)));
}

}  // namespace warpsmith::ptx
