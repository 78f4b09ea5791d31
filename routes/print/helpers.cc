#include "routes/print/helpers.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

struct Helper {
  std::vector<std::string> needed_by;  // Empty if it is always needed.
  std::string definition;
};

std::vector<Helper> ReadHelpers(std::string_view file) {
  constexpr std::string_view kNeededBy = "Needed by: ";
  std::vector<Helper> helpers;
  std::string blank_lines;
  for (std::string& line : Split(file, '\n')) {
    if (line.empty()) {
      if (!helpers.empty()) blank_lines += '\n';
      continue;
    }
    if (const size_t mark = line.find(kNeededBy);
        mark != std::string::npos || line.ends_with("Always needed.")) {
      helpers.emplace_back();
      if (mark != std::string::npos)
        helpers.back().needed_by = Split(line.substr(mark + kNeededBy.size()), ' ');
      line.resize(std::min({line.find("// "), line.find("# "), mark}));
      absl::StripTrailingAsciiWhitespace(&line);
    }
    if (!helpers.empty() && !line.empty())
      Append(helpers.back().definition, std::exchange(blank_lines, ""), line, "\n");
  }
  return helpers;
}

}  // namespace

std::string HelpersOf(std::string_view code, std::string_view file) {
  std::string prelude;
  const auto is_used = [&](const std::string& word) {
    return code.find(word) != std::string::npos || prelude.find(word) != std::string::npos;
  };
  const std::vector<Helper> helpers = ReadHelpers(file);
  for (const auto& [needed_by, definition] : std::views::reverse(helpers)) {
    if (needed_by.empty() || std::ranges::any_of(needed_by, is_used)) prelude.insert(0, definition);
  }
  return prelude;
}

}  // namespace warpsmith::routes
