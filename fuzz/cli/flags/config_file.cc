// A TOML file of a command's options.

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "fuzz/cli/flags/cli.h"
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

// Sets the option that `key` names, unless the command line has set it.
absl::Status ApplyEntry(std::string_view key, const toml::node& value, CLI::App& command,
                        std::set<std::string>& seen) {
  std::string name(key);
  std::ranges::replace(name, '_', '-');
  if (!seen.insert(name).second) return BadInput(Quoted(key), " is there twice");
  std::vector<std::string> words;
  const toml::array* list = value.as_array();
  for (size_t i = 0; i < (list != nullptr ? list->size() : 1); ++i) {
    const absl::StatusOr<std::string> word = WordOf(list != nullptr ? (*list)[i] : value);
    RETURN_IF_ERROR(WithContext(word.status(), Quoted(key)));
    words.push_back(*word);
  }
  CLI::Option* option = command.get_option_no_throw("--" + name);
  if (option == nullptr || name == "config" || name == "help")
    return BadInput(command.get_name(), " has no option ", Quoted(name), " that a file can set");
  try {
    if (option->count() == 0 && !words.empty()) option->add_result(words)->run_callback();
  } catch (const CLI::Error& error) {
    return BadInput(error.what());
  }
  return absl::OkStatus();
}

// It also takes the keys of the table named `inner`, if there is one.
absl::Status ApplyTable(const toml::table& table, const std::string& inner, const Path& file,
                        CLI::App& command, std::set<std::string>& seen) {
  for (const auto& [key, value] : table) {
    if (value.is_table() && key == inner) {
      RETURN_IF_ERROR(ApplyTable(*value.as_table(), "", file, command, seen));
    } else {
      RETURN_IF_ERROR(WithContext(ApplyEntry(key.str(), value, command, seen),
                                  Cat(file.string(), ", line ", key.source().begin.line)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplyConfig(const Path& file, CLI::App& command) {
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
  std::set<std::string> seen;
  return ApplyTable(parsed.table(), command.get_name(), file, command, seen);
}

}  // namespace warpsmith::fuzz
