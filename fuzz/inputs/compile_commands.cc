#include "fuzz/inputs/compile_commands.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "support/json.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

using Words = std::vector<std::string>;

// As a shell splits them. Nothing is expanded, and nothing is run.
Words ShellWords(std::string_view command) {
  Words words(1);
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char next = command[i];
    if (next == '\\' && quote != '\'' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
      quote = quote == 0 ? next : '\0';
    } else if (quote == 0 && absl::ascii_isspace(next)) {
      words.emplace_back();
    } else {
      words.back() += next;
    }
  }
  std::erase(words, "");
  return words;
}

// The value of `words[at]` if it is that option, as -Ix, -I x or -I=x. Moves `at` past it.
std::optional<std::string> ValueOf(const Words& words, size_t& at,
                                   std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const std::string& word = words[at];
    if (word == name && at + 1 < words.size()) return words[++at];
    if (word.starts_with(Cat(name, "="))) return word.substr(name.size() + 1);
    if (name.size() == 2 && word.size() > 2 && word.starts_with(name)) return word.substr(2);
  }
  return std::nullopt;
}

void AddTargets(const std::string& value, CompileCommand& command) {
  // As arch=compute_90,code=[sm_90,compute_90].
  const Words parts = absl::StrSplit(value, absl::ByAnyChar("=,[]\""));
  for (const std::string& part : parts) {
    if (part.starts_with("sm_") && std::ranges::count(command.targets, part) == 0)
      command.targets.push_back(part);
  }
}

absl::Status AddOptions(const Words& words, const Path& folder, int depth,
                        CompileCommand& command) {
  constexpr int kMostDepth = 8;
  if (depth > kMostDepth)
    return BadInput("its files of options name each other over ", kMostDepth, " deep");
  std::vector<std::string>& options = command.options;
  for (size_t at = 0; at < words.size(); ++at) {
    std::optional<std::string> value;
    const auto is = [&](std::initializer_list<std::string_view> names) {
      value = ValueOf(words, at, names);
      return value.has_value();
    };
    const std::string& word = words[at];
    if (word.starts_with('@')) value = word.substr(1);
    if (value || is({"--options-file", "-optf"})) {
      ASSIGN_OR_RETURN(const std::string more, ReadFile(folder / value.value_or("")));
      RETURN_IF_ERROR(
          AddOptions(ShellWords(WithoutByteOrderMark(more)), folder, depth + 1, command));
    } else if (is({"-Xcompiler", "--compiler-options", "-Xptxas", "-Xlinker", "-o", "-ccbin"})) {
      continue;  // Their values may look like options.
    } else if (is({"-I", "--include-path", "-isystem", "--system-include"})) {
      options.push_back("-I" + (folder / value.value_or("")).lexically_normal().string());
    } else if (is({"-include", "--pre-include"})) {
      const Path near = folder / value.value_or("");
      options.push_back("--pre-include=" + (IsFile(near) ? near.string() : value.value_or("")));
    } else if (is({"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code",
                   "--cuda-gpu-arch", "--offload-arch"})) {
      AddTargets(value.value_or(""), command);
    } else if (is({"-D", "--define-macro"})) {
      options.push_back("-D" + value.value_or(""));
    } else if (is({"-U", "--undefine-macro"})) {
      options.push_back("-U" + value.value_or(""));
    } else if (is({"-std", "--std"})) {
      options.push_back("--std=c++" + NumberAfter(value.value_or(""), "++"));
    }
    // nvcc takes these with one dash or two.
    const std::string name = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    if (word.starts_with('-') &&
        IsOneOf(name, {"use_fast_math", "expt-relaxed-constexpr", "extended-lambda",
                       "expt-extended-lambda", "ftz=true", "prec-div=false", "prec-sqrt=false",
                       "fmad=false"}))
      options.push_back("--" + name);
  }
  return absl::OkStatus();
}

absl::Status AddEntry(const Json& entry, const Path& file, CompileCommands& commands) {
  const auto text = [&](const char* key) {
    return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
  };
  if (text("file").empty()) return BadInput("an entry has no \"file\"");
  const Path folder = std::filesystem::absolute(file).parent_path() / text("directory");
  if (Path(text("file")).extension() != ".cu") return absl::OkStatus();
  Words words = ShellWords(text("command"));
  for (const Json& word : entry.value("arguments", Json::array())) {
    if (word.is_string()) words.push_back(word);
  }
  CompileCommand command;
  RETURN_IF_ERROR(AddOptions(words, folder, 0, command));
  std::error_code ignored;
  commands.try_emplace(std::filesystem::weakly_canonical(folder / text("file"), ignored),
                       std::move(command));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CompileCommands> ReadCompileCommands(const Path& file) {
  ASSIGN_OR_RETURN(const std::string content, ReadFile(file));
  const Json entries = Json::parse(content, nullptr, false);
  if (!entries.is_array()) return BadInput(file.string(), ": expected a JSON array of commands");
  CompileCommands commands;
  for (const Json& entry : entries)
    RETURN_IF_ERROR(WithContext(AddEntry(entry, file, commands), file.string()));
  return commands;
}

Path FindCompileCommands(const Path& source) {
  std::error_code ignored;
  for (Path folder = std::filesystem::weakly_canonical(std::filesystem::absolute(source), ignored);
       folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const Path& file : {folder / kCompileCommands, folder / "build" / kCompileCommands}) {
      if (IsFile(file)) return file;
    }
  }
  return {};
}

}  // namespace warpsmith::fuzz
