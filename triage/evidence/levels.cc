#include "triage/evidence/levels.h"

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {

std::string ToString(const Levels& levels) {
  // The least optimised comes first.
  std::string text(levels.contains(Level::kDebug) ? Name(Level::kDebug) : "");
  for (const Level level : levels) {
    if (level != Level::kDebug) Append(text, text.empty() ? "" : " ", Name(level));
  }
  return text;
}

absl::StatusOr<Levels> ParseLevels(const std::string& text) {
  Levels levels;
  for (const std::string& word : BuildWords(text)) {
    ASSIGN_OR_RETURN(const Build build, ParseBuild({word}));
    levels.insert(build.level);
  }
  return levels;
}

}  // namespace warpsmith
