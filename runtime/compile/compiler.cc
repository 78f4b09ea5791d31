#include "runtime/compile/compiler.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "support/text.h"

namespace warpsmith::runtime {

std::string MessageOf(const std::string& log) {
  constexpr std::string_view kDeath = " died of ";
  std::vector<std::string> parts;
  for (const std::string& line : Split(log, '\n')) {
    if (const size_t death = line.find(kDeath); parts.empty() && death != std::string::npos) {
      parts.push_back(line.substr(death + kDeath.size()));
      continue;
    }
    const std::string lower = absl::AsciiStrToLower(line);
    const size_t start = std::min(lower.find("error"), lower.find("assert"));
    if (start == std::string::npos) continue;
    std::string& message = parts.emplace_back();
    bool quoted = false;
    for (const char c : line.substr(start)) {
      if (c == '"' || c == '\'') quoted = !quoted;
      if (!quoted && (absl::ascii_isalpha(c) || (c == ' ' && !message.ends_with(' '))))
        message += c;
    }
    absl::StripTrailingAsciiWhitespace(&message);
    break;
  }
  return absl::StrJoin(parts, ": ");
}

}  // namespace warpsmith::runtime
