#include "triage/reduce/python_reducer.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// Each is one statement's lines, less its body. A decorator goes with what follows it.
using Lines = std::vector<std::string>;

size_t IndentOf(const std::string& line) { return line.find_first_not_of(" \t"); }

// Brackets within strings can mislead it, and then those candidates do not compile.
Lines LogicalLines(const std::string& source) {
  Lines lines;
  bool goes_on = false;
  ptrdiff_t depth = 0;
  bool in_docstring = false;
  for (const std::string& line : Split(source, '\n')) {
    if (!goes_on && IndentOf(line) == std::string::npos) continue;
    goes_on ? Append(lines.back(), "\n", line) : lines.push_back(line);
    for (size_t at = line.find(R"(""")"); at != std::string::npos; at = line.find(R"(""")", at + 3))
      in_docstring = !in_docstring;
    for (const char c : in_docstring ? "" : line.substr(0, line.find('#')))
      depth +=
          static_cast<int>(Contains("([{", {&c, 1})) - static_cast<int>(Contains(")]}", {&c, 1}));
    const std::string start = line.substr(std::min(IndentOf(line), line.size()));
    goes_on = depth > 0 || in_docstring || line.ends_with('\\') || start.starts_with('@') ||
              start.starts_with("# signature:");
  }
  return lines;
}

// Just past the statement that starts at `first`, with its body.
size_t EndOf(const Lines& lines, size_t first) {
  size_t end = first + 1;
  while (end < lines.size() && IndentOf(lines[end]) > IndentOf(lines[first])) ++end;
  return end;
}

// What may stand in the place of `count` statements in a row.
std::vector<Lines> CandidatesAt(const Lines& lines, size_t first, size_t count) {
  size_t end = EndOf(lines, first);
  for (; count > 1 && end < lines.size() && IndentOf(lines[end]) == IndentOf(lines[first]); --count)
    end = EndOf(lines, end);
  if (count > 1) return {};
  const auto with = [&](const Lines& middle) {
    Lines all(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(first));
    Extend(all, middle);
    all.insert(all.end(), lines.begin() + static_cast<ptrdiff_t>(end), lines.end());
    return all;
  };
  std::vector<Lines> candidates = {with({})};
  if (end == first + 1 || end != EndOf(lines, first) || Contains(lines[first], "def "))
    return candidates;
  Lines body;
  for (size_t i = first + 1; i < end; ++i)
    body.push_back(lines[i].substr(IndentOf(lines[first + 1]) - IndentOf(lines[first])));
  candidates.push_back(with(body));
  return candidates;
}

}  // namespace

absl::StatusOr<std::string> ReducePython(
    const std::string& source,
    const std::function<absl::StatusOr<bool>(const std::string&)>& still_fails) {
  const auto text_of = [](const Lines& lines) { return absl::StrJoin(lines, "\n") + "\n"; };
  Lines lines = LogicalLines(source);
  std::string smallest = source;
  for (bool shrank = true; std::exchange(shrank, false);) {
    for (const size_t count : {8, 1}) {
      // From the end, so that a value's uses go before it does.
      for (size_t first = lines.size(); first-- > 0;) {
        if (first % count != 0) continue;
        for (Lines& candidate : CandidatesAt(lines, first, count)) {
          ASSIGN_OR_RETURN(const bool fails, still_fails(text_of(candidate)));
          if (!fails) continue;
          lines = std::move(candidate);
          smallest = text_of(lines);
          shrank = true;
          break;
        }
      }
    }
  }
  return smallest;
}

absl::StatusOr<std::string> WithoutIdleHelpers(const std::string& source,
                                               const runtime::Compiler& compiler,
                                               const ir::Build& build) {
  constexpr std::string_view kTracer = R"(
def trace(frame, *_):
    return frame.f_code.co_filename == __file__ and (print(f"<ran {frame.f_lineno}>") or trace) or None
__import__("sys").settrace(trace)
)";
  ASSIGN_OR_RETURN(const runtime::Compiled traced,
                   compiler.CompileSource(Cat(source, kTracer), build));
  // A mended compiler may run more than one that fails, whose log is also cut short.
  if (!traced.ok() || !Contains(traced.log, "<ran ")) return source;
  const Lines lines = Split(source, '\n');
  // What has a decorator is compiled, and not run.
  size_t end =
      std::ranges::find_if(lines, [](const std::string& line) { return line.starts_with('@'); }) -
      lines.begin();
  if (end + 1 >= lines.size()) return source;
  Lines kept(lines.begin() + static_cast<ptrdiff_t>(end), lines.end());
  while (end-- > 0) {
    const std::string& line = lines[end];
    const bool has_body = !kept[0].empty() && IndentOf(kept[0]) > IndentOf(line);
    bool stays = IndentOf(line) == 0 || Contains(traced.log, Cat("<ran ", end + 1, ">"));
    if (line.ends_with(':')) stays = has_body;
    if (line.empty()) stays = !kept[0].empty() || !kept[1].empty();
    if (stays) kept.insert(kept.begin(), line);
  }
  return absl::StrJoin(kept, "\n");
}

}  // namespace warpsmith::triage
