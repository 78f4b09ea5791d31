#include "triage/evidence/levels.h"

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {

std::string ToString(const Levels& levels) {
  // The least optimised comes first.
  std::string text(levels.contains(ir::Level::kDebug) ? Name(ir::Level::kDebug) : "");
  for (const ir::Level level : levels) {
    if (level != ir::Level::kDebug) Append(text, text.empty() ? "" : " ", Name(level));
  }
  return text;
}

absl::StatusOr<Levels> ParseLevels(const std::string& text) {
  Levels levels;
  for (const std::string& word : ir::BuildWords(text)) {
    ASSIGN_OR_RETURN(const ir::Build build, routes::ParseBuild({word}));
    levels.insert(build.level);
  }
  return levels;
}

}  // namespace warpsmith::triage
