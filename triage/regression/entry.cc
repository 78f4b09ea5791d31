#include "triage/regression/entry.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr std::string_view kFirstKey = "warpsmith corpus entry";
constexpr int kCorpusVersion = 1;
constexpr std::string_view kAs = " as ";

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace(ForAbseil(text)));
}

// A pass if it is the name of none.
oracles::VerdictClass VerdictNamed(const std::string& name) {
  return oracles::VerdictClass::Parse(name).value_or(oracles::VerdictClass{});
}

absl::Status SetField(const std::string& key, const std::string& value, CorpusEntry& entry) {
  if (key == "title") {
    entry.title = value;
  } else if (key == "id") {
    entry.id = value;
  } else if (key == "build") {
    entry.build = value;
  } else if (key == "verdict") {
    entry.verdict = VerdictNamed(value);
    if (!entry.verdict.is_bug()) return BadInput(Quoted(value), " is no bug's verdict");
  } else if (key == "fails" || key == "passes") {
    for (const std::string& part : Split(value, ',')) {
      const std::string item = Trimmed(part);
      if (item.empty()) continue;
      if (item != ToolchainOf(item) && !entry.VerdictOf(item).is_bug())
        return BadInput(Quoted(item), " ends in no bug's verdict");
      (key == "fails" ? entry.fails : entry.passes).push_back(item);
    }
  } else if (key == "expected") {
    entry.expected.push_back(absl::AsciiStrToLower(value));
  } else if (key == "option") {
    // Other options could make a compiler run a program.
    if (!value.starts_with("-D") && !value.starts_with("-I"))
      return BadInput("an option starts with -D or -I");
    entry.options.push_back(value);
  } else if (key == "message") {
    entry.messages.push_back(value);
  } else if (key == "note") {
    entry.notes.push_back(value);
  } else {
    return BadInput("an entry has no key ", Quoted(key), "; write remarks after \"note:\"");
  }
  return absl::OkStatus();
}

absl::Status Parse(const std::string& content, CorpusEntry& entry) {
  const std::vector<std::string> lines = Split(
      absl::StrReplaceAll(ForAbseil(WithoutByteOrderMark(content)), {{"\r\n", "\n"}, {"\r", "\n"}}),
      '\n');
  size_t number = 0;
  while (number < lines.size() && Trimmed(lines[number]).empty()) ++number;
  const size_t first = number;
  for (; number < lines.size() && Trimmed(lines[number]).starts_with("//"); ++number) {
    const std::string line = Trimmed(lines[number]).substr(2);
    const size_t colon = std::min(line.find(':'), line.size());
    const std::string key = Trimmed(line.substr(0, colon));
    const std::string value = Trimmed(line.substr(std::min(colon + 1, line.size())));
    if (number > first) {
      RETURN_IF_ERROR(WithContext(SetField(key, value, entry), Cat("line ", number + 1)));
    } else if (key != kFirstKey) {
      break;
    } else if (value != Cat(kCorpusVersion)) {
      return BadInput("it has format version ", Quoted(value), ", and this release reads version ",
                      kCorpusVersion);
    }
  }
  if (number == first)
    return BadInput("it does not start with \"// ", kFirstKey,
                    ": 1\"; make entries with `corpus add`");
  if (!entry.fails.empty() && !entry.verdict.is_bug())
    return BadInput("it names toolchains that fail, and no verdict");
  entry.kernel = Trimmed(absl::StrJoin(std::span(lines).subspan(number), "\n")) + "\n";
  return absl::OkStatus();
}

// Each with its own line end.
std::vector<std::string_view> LinesWithEnds(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// Nothing for a line that is no comment.
std::optional<std::string> KeyOfLine(std::string_view line) {
  const std::string trimmed = Trimmed(WithoutByteOrderMark(line));
  if (!trimmed.starts_with("//")) return std::nullopt;
  return Trimmed(trimmed.substr(2, trimmed.find(':') - 2));
}

bool RecordsAResult(std::string_view line) {
  const std::optional<std::string> key = KeyOfLine(line);
  return key == "verdict" || key == "fails" || key == "passes" || key == "message";
}

}  // namespace

std::string ToolchainOf(const std::string& item) { return item.substr(0, item.rfind(kAs)); }

oracles::VerdictClass CorpusEntry::VerdictOf(const std::string& item) const {
  const size_t as = item.rfind(kAs);
  return as == std::string::npos ? verdict : VerdictNamed(item.substr(as + kAs.size()));
}

void CorpusEntry::Record(const std::string& toolchain, oracles::VerdictClass seen,
                         const std::string& message) {
  if (!message.empty() && std::ranges::count(messages, message) == 0) messages.push_back(message);
  if (!verdict.is_bug() && seen.is_bug()) verdict = seen;
  std::erase_if(fails, [&](const std::string& item) { return ToolchainOf(item) == toolchain; });
  std::erase(passes, toolchain);
  std::vector<std::string>& list = seen.is_bug() ? fails : passes;
  list.push_back(!seen.is_bug() || seen == verdict ? toolchain : Cat(toolchain, kAs, seen.name()));
  std::ranges::sort(list, {}, [](const std::string& item) {
    return std::pair(runtime::VersionNumbers(ToolchainOf(item)), item);
  });
}

std::string PrintEntry(const CorpusEntry& entry) {
  std::string text = Cat("// ", kFirstKey, ": ", kCorpusVersion, "\n");
  const auto line = [&](const char* key, const std::string& value) {
    if (!value.empty())
      Append(text, "// ", key, ": ",
             absl::StrReplaceAll(value, {{"\n", " "}, {"\r", " "}, {"\\", "/"}}), "\n");
  };
  line("title", entry.title);
  line("id", entry.id);
  line("build", entry.build);
  if (entry.verdict.is_bug()) line("verdict", entry.verdict.name());
  line("fails", absl::StrJoin(entry.fails, ", "));
  line("passes", absl::StrJoin(entry.passes, ", "));
  for (const std::string& message : entry.messages) line("message", message);
  for (const std::string& note : entry.notes) line("note", note);
  for (const std::string& option : entry.options) line("option", option);
  for (const std::string& buffer : entry.expected) line("expected", buffer);
  return Cat(text, "\n", entry.kernel);
}

absl::Status SaveResults(const CorpusEntry& entry) {
  ASSIGN_OR_RETURN(const std::string old, ReadFile(entry.file));
  const std::vector<std::string_view> lines = LinesWithEnds(old);
  const auto has_key = [](std::string_view line) { return KeyOfLine(line).has_value(); };
  const auto first = std::ranges::find_if(lines, has_key);
  if (first == lines.end()) return BadInput(entry.file.string(), " is no longer an entry");
  const auto end = std::find_if_not(first, lines.end(), has_key);
  // They go where PrintEntry has them: after the lines that name the entry and its build.
  const auto place = std::find_if(first + 1, end, [](std::string_view line) {
    return KeyOfLine(line) != "title" && KeyOfLine(line) != "id" && KeyOfLine(line) != "build";
  });
  const std::string_view line_end =
      first->substr(std::min(first->find_first_of("\r\n"), first->size()));
  std::string text;
  for (auto line = lines.begin(); line != place; ++line) text += *line;
  for (const std::string& line : Split(PrintEntry(entry), '\n')) {
    if (!has_key(line)) break;
    if (RecordsAResult(line)) Append(text, line, line_end);
  }
  for (auto line = place; line != lines.end(); ++line) {
    if (line >= end || !RecordsAResult(*line)) text += *line;
  }
  return ReplaceFile(entry.file, text);
}

absl::StatusOr<CorpusEntry> ReadEntry(const Path& file) {
  ASSIGN_OR_RETURN(const std::string content, ReadFile(file));
  CorpusEntry entry{file, file.stem()};
  RETURN_IF_ERROR(WithContext(Parse(content, entry), file.string()));
  return entry;
}

absl::StatusOr<std::vector<CorpusEntry>> ReadEntries(const Path& path) {
  std::vector<Path> files;
  if (IsFile(path)) files.push_back(path);
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(path, error), end; !error && at != end;
       at.increment(error)) {
    const Path& file = at->path();
    // Archivers and editors leave files whose names start with a dot.
    if (IsFile(file) && !file.filename().string().starts_with('.') &&
        (file.extension() == ".ws" || file.extension() == ".ptx" || file.extension() == ".cu"))
      files.push_back(file);
  }
  if (files.empty())
    return BadInput(path.string(), ": ",
                    error ? error.message() : "it has no .ws, .ptx or .cu file");
  std::ranges::sort(files);
  std::vector<CorpusEntry> entries;
  for (const Path& file : files) {
    ASSIGN_OR_RETURN(entries.emplace_back(), ReadEntry(file));
  }
  return entries;
}

std::string NameFor(const std::string& title) {
  constexpr size_t kLongest = 64;
  std::string name;
  for (const char c : title) {
    if (absl::ascii_isalnum(c)) {
      name += absl::ascii_tolower(c);
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.size() > kLongest) name.resize(std::min(name.rfind('_', kLongest), kLongest));
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "entry" : name;
}

}  // namespace warpsmith::triage
