#include "triage/regression/entry.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/group/cause.h"

namespace warpsmith::triage {
namespace {

constexpr std::string_view kFirstKey = "warpsmith corpus entry";
constexpr int kCorpusVersion = 2;
constexpr std::string_view kByInterpreter = " by interpreter";
constexpr std::string_view kAs = " as ";

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace(ForAbseil(text)));
}

// A pass if it is the name of none.
oracles::VerdictClass VerdictNamed(const std::string& name) {
  return oracles::VerdictClass::Parse(name).value_or(oracles::VerdictClass{});
}

// As "fails", "passes on sm_100a" or "fails on sm_80 sm_86 by interpreter".
bool ListsToolchains(const std::string& key) {
  return key == "fails" || key == "passes" || key.starts_with("fails on ") ||
         key.starts_with("passes on ");
}

absl::Status AddToolchains(std::string key, const std::string& value, CorpusEntry& entry) {
  const bool is_interpreted = key.ends_with(kByInterpreter);
  if (is_interpreted) key.resize(key.size() - kByInterpreter.size());
  const std::vector<std::string> words = ir::BuildWords(key);
  const bool fails = words[0] == "fails";
  std::vector<std::vector<std::string>*> lists;
  if (words.size() == 1) lists.push_back(fails ? &entry.fails : &entry.passes);
  for (size_t i = 2; i < words.size(); ++i) {
    RETURN_IF_ERROR(ir::ParseArch(words[i]).status());
    Outcomes& outcomes = (is_interpreted ? entry.interpreted : entry.on_targets)[words[i]];
    lists.push_back(fails ? &outcomes.fails : &outcomes.passes);
  }
  if (lists.empty()) return BadInput(Quoted(key), " names no target");
  for (const std::string& part : Split(value, ',')) {
    const std::string item = Trimmed(part);
    if (item.empty()) continue;
    if (item != ToolchainOf(item) && !entry.VerdictOf(item).is_bug())
      return BadInput(Quoted(item), " ends in no bug's verdict");
    for (std::vector<std::string>* list : lists) list->push_back(item);
  }
  return absl::OkStatus();
}

// Those with the same outcomes share their lines. The oldest comes first.
std::vector<std::pair<std::string, Outcomes>> GroupTargets(
    const std::map<std::string, Outcomes>& by_target) {
  std::vector<std::pair<std::string, Outcomes>> targets(by_target.begin(), by_target.end());
  std::ranges::sort(targets, {}, [](const auto& one) {
    return std::pair(ir::ParseArch(one.first).value_or(ir::Arch{}).number, one.first);
  });
  std::vector<std::pair<std::string, Outcomes>> groups;
  for (const auto& one : targets) {
    const auto same =
        std::ranges::find(groups, one.second, &std::pair<std::string, Outcomes>::second);
    if (same == groups.end()) {
      groups.push_back(one);
    } else {
      Append(same->first, " ", one.first);
    }
  }
  return groups;
}

// An entry that needs nothing of version 2 stays one that release 1.0.0 can read.
int VersionOf(const CorpusEntry& entry) {
  return entry.on_targets.empty() && entry.interpreted.empty() && entry.needs.empty()
             ? 1
             : kCorpusVersion;
}

void Forget(const std::string& toolchain, std::vector<std::string>& list) {
  std::erase_if(list, [&](const std::string& item) { return ToolchainOf(item) == toolchain; });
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
  } else if (ListsToolchains(key)) {
    return AddToolchains(key, value, entry);
  } else if (key == "expected") {
    entry.expected.push_back(absl::AsciiStrToLower(value));
  } else if (key == "option") {
    // Other options could make a compiler run a program.
    if (!value.starts_with("-D") && !value.starts_with("-I"))
      return BadInput("an option starts with -D or -I");
    entry.options.push_back(value);
  } else if (key == "message") {
    entry.messages.push_back(value);
  } else if (key == "needs") {
    entry.needs = value;
    return ParseSignature(value).status();
  } else if (key == "also needs") {
    entry.also_needs.push_back(value);
    return ParseSignature(value).status();
  } else if (key == "levels") {
    entry.levels = value;
    return ParseLevels(value).status();
  } else if (key == "crashes at") {
    entry.fault_sites.push_back(value);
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
    } else if (value != "1" && value != Cat(kCorpusVersion)) {
      return BadInput("it has format version ", Quoted(value),
                      ", and this release reads up to version ", kCorpusVersion);
    }
  }
  if (number == first)
    return BadInput("it does not start with \"// ", kFirstKey,
                    ": 1\"; make entries with `corpus add`");
  const auto has_failure = [](const auto& one) { return !one.second.fails.empty(); };
  const bool fails = !entry.fails.empty() || std::ranges::any_of(entry.on_targets, has_failure) ||
                     std::ranges::any_of(entry.interpreted, has_failure);
  if (fails && !entry.verdict.is_bug())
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
  return key == "verdict" || key == "message" || ListsToolchains(key.value_or(""));
}

}  // namespace

absl::StatusOr<ir::Arch> OwnTargetOf(const CorpusEntry& entry) {
  if (entry.build.empty() && entry.file.extension() == ".ws") {
    ASSIGN_OR_RETURN(const ir::Case test, routes::ParseCase(entry.kernel));
    return test.build.arch;
  }
  ASSIGN_OR_RETURN(const ir::Build build, routes::ParseBuild(ir::BuildWords(entry.build)));
  return build.arch;
}

std::string ToolchainOf(const std::string& item) { return item.substr(0, item.rfind(kAs)); }

oracles::VerdictClass CorpusEntry::VerdictOf(const std::string& item) const {
  const size_t as = item.rfind(kAs);
  return as == std::string::npos ? verdict : VerdictNamed(item.substr(as + kAs.size()));
}

Outcomes CorpusEntry::OutcomesAt(const Venue& venue) const {
  const std::map<std::string, Outcomes>& by_target =
      venue.is_interpreted ? interpreted : on_targets;
  Outcomes outcomes = by_target.contains(venue.target) ? by_target.at(venue.target) : Outcomes{};
  if (venue.is_own && !venue.is_interpreted) {
    outcomes.fails.insert(outcomes.fails.end(), fails.begin(), fails.end());
    outcomes.passes.insert(outcomes.passes.end(), passes.begin(), passes.end());
  }
  return outcomes;
}

void CorpusEntry::Record(const std::string& toolchain, oracles::VerdictClass seen,
                         const std::string& message, const Venue& venue) {
  // With no message any counts as known, which another target must not change.
  const bool takes_message = venue.is_own || !messages.empty() || !verdict.is_bug();
  if (takes_message && !message.empty() && std::ranges::count(messages, message) == 0)
    messages.push_back(message);
  if (!verdict.is_bug() && seen.is_bug()) verdict = seen;
  // What no longer builds cannot pass on the interpreter.
  if (!seen.verdict().built && interpreted.contains(venue.target))
    Forget(toolchain, interpreted.at(venue.target).passes);
  Outcomes* outcomes = nullptr;
  if (venue.is_interpreted || !venue.is_own)
    outcomes = &(venue.is_interpreted ? interpreted : on_targets)[venue.target];
  std::vector<std::string>& failing = outcomes != nullptr ? outcomes->fails : fails;
  std::vector<std::string>& passing = outcomes != nullptr ? outcomes->passes : passes;
  Forget(toolchain, failing);
  Forget(toolchain, passing);
  std::vector<std::string>& list = seen.is_bug() ? failing : passing;
  list.push_back(!seen.is_bug() || seen == verdict ? toolchain : Cat(toolchain, kAs, seen.name()));
  std::ranges::sort(list, {}, [](const std::string& item) {
    return std::pair(runtime::VersionNumbers(ToolchainOf(item)), item);
  });
}

std::string PrintEntry(const CorpusEntry& entry) {
  std::string text = Cat("// ", kFirstKey, ": ", VersionOf(entry), "\n");
  const auto line = [&](const std::string& key, const std::string& value) {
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
  for (const bool is_interpreted : {false, true}) {
    for (const auto& [targets, outcomes] :
         GroupTargets(is_interpreted ? entry.interpreted : entry.on_targets)) {
      const std::string where = Cat(" on ", targets, is_interpreted ? kByInterpreter : "");
      line("fails" + where, absl::StrJoin(outcomes.fails, ", "));
      line("passes" + where, absl::StrJoin(outcomes.passes, ", "));
    }
  }
  for (const std::string& message : entry.messages) line("message", message);
  line("needs", entry.needs);
  for (const std::string& form : entry.also_needs) line("also needs", form);
  line("levels", entry.levels);
  for (const std::string& site : entry.fault_sites) line("crashes at", site);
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
  for (auto line = lines.begin(); line != place; ++line) {
    text += *line;
    if (line == first) text[text.find_last_of("0123456789")] = Cat(VersionOf(entry))[0];
  }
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
