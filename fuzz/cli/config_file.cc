#include "fuzz/cli/config_file.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr size_t kMostConfigBytes = 1 << 20;

absl::StatusOr<std::string> WordOf(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return Cat(number->get());
  if (const auto* number = value.as_floating_point()) return Cat(number->get());
  if (const auto* truth = value.as_boolean()) return truth->get() ? "true" : "false";
  return BadInput("a value is a string, a number, true, false, or a list of those");
}

absl::Status AddEntries(const toml::table& table, const Path& file, const std::string& inner,
                        std::vector<ConfigEntry>& entries) {
  for (const auto& [key, value] : table) {
    if (value.is_table() && key == inner) {
      RETURN_IF_ERROR(AddEntries(*value.as_table(), file, "", entries));
      continue;
    }
    ConfigEntry entry{
        Cat("--", key.str()), {}, Cat(file.string(), ", line ", key.source().begin.line)};
    std::ranges::replace(entry.flag, '_', '-');
    if (std::ranges::count(entries, entry.flag, &ConfigEntry::flag) > 0)
      return BadInput(entry.place, ": ", Quoted(key.str()), " is there twice");
    const toml::array* list = value.as_array();
    for (size_t i = 0; i < (list != nullptr ? list->size() : 1); ++i) {
      const absl::StatusOr<std::string> word = WordOf(list != nullptr ? (*list)[i] : value);
      RETURN_IF_ERROR(WithContext(word.status(), Cat(entry.place, ": ", Quoted(key.str()))));
      entry.values.push_back(*word);
    }
    entries.push_back(std::move(entry));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<ConfigEntry>> ReadConfig(const Path& file, const std::string& command) {
  constexpr int kMostDots = 256;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMostConfigBytes));
  // The parser limits how values nest, but recurses for each part of a dotted key.
  for (const std::string& line : Split(text, '\n')) {
    if (std::ranges::count(line, '.') > kMostDots)
      return BadInput(file.string(), ": a line has at most ", kMostDots, " dots");
  }
  const toml::parse_result parsed = toml::parse(text);
  if (!parsed)
    return BadInput(file.string(), ", line ", parsed.error().source().begin.line, ": ",
                    parsed.error().description());
  std::vector<ConfigEntry> entries;
  RETURN_IF_ERROR(AddEntries(parsed.table(), file, command, entries));
  return entries;
}

}  // namespace warpsmith::fuzz
