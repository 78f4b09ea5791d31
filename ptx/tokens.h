// The tokens of PTX. A dot starts a new one, so "ld.global.u32" is three and "%tid.x" two.
#pragma once

#include <string_view>

#include "absl/strings/ascii.h"
#include "support/scanner.h"

namespace warpsmith::ptx {

Scanner Scan(std::string_view text);

inline bool IsName(std::string_view token) {
  return !token.empty() && (absl::ascii_isalpha(token[0]) || token[0] == '_' || token[0] == '$' ||
                            (token[0] == '%' && token.size() > 1));
}
bool IsNumber(std::string_view token);
// A directive, a modifier, a type or a selector.
inline bool IsDotted(std::string_view token) { return token.starts_with('.') && !IsNumber(token); }

std::string_view TakeName(Scanner& in);
// Ends the reading, at valid PTX that cannot be represented.
void Lack(Scanner& in, std::string_view what);

}  // namespace warpsmith::ptx
