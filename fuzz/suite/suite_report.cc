#include "fuzz/suite/suite_report.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "fuzz/check/check_report.h"
#include "support/text.h"
#include "triage/report/markup.h"

namespace warpsmith::fuzz {
namespace {

enum Grade : uint8_t { kPasses, kIsUnjudged, kHasBug };

Grade GradeOf(const Json& report) {
  if (report.value("is_bug", false)) return kHasBug;
  return report["verdict"] == "pass" ? kPasses : kIsUnjudged;
}

int64_t CountOf(std::span<const Json> reports, Grade grade) {
  return std::ranges::count(reports, grade, GradeOf);
}

std::string ShortName(const Json& report) {
  constexpr size_t kMostLetters = 60;
  std::string name = report.value("name", "");
  if (name.starts_with("void ")) name.erase(0, 5);
  if (name.empty()) return "-";
  return name.size() > kMostLetters ? name.substr(0, kMostLetters - 3) + "..." : name;
}

// What is wrong with it, and the command that shows it by itself.
std::string DetailOf(const Json& report) {
  std::string text = report.value("detail", "") + "\n";
  if (!report.contains("builds")) return text;
  std::string command = Cat("warpsmith check ", ShellWord(report.value("file", "")), " --arch ",
                            report.value("target", ""));
  if (GradeOf(report) == kHasBug && report.contains("launch")) {
    for (const Json& word : report["launch"])
      Append(command, " ", ShellWord(word.get<std::string>()));
  } else if (const std::string kernel = report.value("kernel", ""); !kernel.empty()) {
    Append(command, " --kernel ", ShellWord(kernel));
  }
  return Cat(text, "to see more: ", command, "\n");
}

}  // namespace

Json Unjudged(const std::string& file, const std::string& kernel, const std::string& target,
              absl::string_view why) {
  return {{"file", file},
          {"kernel", kernel},
          {"name", ptx::Demangled(kernel)},
          {"target", target},
          {"verdict", "not judged"},
          {"is_bug", false},
          {"detail", std::string(absl::StripPrefix(why, file + ": "))}};
}

std::string TitleOf(const Json& report) {
  const std::string target = report.value("target", "");
  if (report.value("name", "").empty()) return report.value("file", "");
  return Cat(ShortName(report), target.empty() ? "" : " for " + target, " in ",
             report.value("file", ""));
}

const Json& WorstOf(std::span<const Json> reports) {
  return *std::ranges::max_element(reports, {}, GradeOf);
}

std::string SuiteText(std::span<const Json> reports) {
  std::vector<std::string> toolchains;
  for (const Json& report : reports) {
    const Json own = report.value("toolchains", Json::object());
    for (const auto& column : own.items()) {
      if (std::ranges::count(toolchains, column.key()) == 0)
        toolchains.insert(column.key() == "shipped" ? toolchains.begin() : toolchains.end(),
                          column.key());
    }
  }
  std::vector<std::vector<std::string>> rows = {{"kernel", "target", "checked"}};
  Extend(rows[0], toolchains.empty() ? std::vector<std::string>{"verdict"} : toolchains);
  rows[0].emplace_back("file");
  std::string details;
  int unchanged = 0;
  // What matters most comes last, where a terminal leaves it in sight.
  for (const Grade grade : {kPasses, kIsUnjudged, kHasBug}) {
    for (const Json& report : reports) {
      if (GradeOf(report) != grade) continue;
      const double share = report.value("checked_instruction_share", -1.0);
      std::vector<std::string> row = {
          ShortName(report), report.value("target", ""),
          share < 0 ? "-" : absl::StrFormat("%d%%", static_cast<int>(100 * share))};
      for (const std::string& name : toolchains)
        row.push_back(report.value("toolchains", Json::object()).value(name, "-"));
      row.resize(rows[0].size() - 1);
      if (!report.contains("toolchains")) row[3] = report.value("verdict", "");
      row.push_back(report.value("file", ""));
      rows.push_back(std::move(row));
      unchanged += report.contains("unchanged") ? 1 : 0;
      if (grade != kPasses)
        Append(details, "\n", report.value("verdict", ""), ": ", TitleOf(report), "\n",
               DetailOf(report));
    }
  }
  return Cat(TableText(rows), details, "\nkernels: ", reports.size(),
             "; pass: ", CountOf(reports, kPasses),
             unchanged > 0 ? Cat(" (", unchanged, " unchanged, and not run again)") : "",
             "; not judged: ", CountOf(reports, kIsUnjudged),
             "; with a bug: ", CountOf(reports, kHasBug),
             "\nverdict: ", WorstOf(reports).value("verdict", ""), "\n");
}

Json SuiteJson(std::span<const Json> reports) {
  return {{"verdict", WorstOf(reports)["verdict"]},
          {"passed", CountOf(reports, kPasses)},
          {"not_judged", CountOf(reports, kIsUnjudged)},
          {"bugs", CountOf(reports, kHasBug)},
          {"kernels", std::vector(reports.begin(), reports.end())}};
}

std::string SuiteJunit(std::span<const Json> reports) {
  using triage::Escaped;
  std::string xml =
      Cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"warpsmith "
          "check\" tests=\"",
          reports.size(), "\" failures=\"", CountOf(reports, kHasBug), "\" skipped=\"",
          CountOf(reports, kIsUnjudged), "\">\n");
  for (const Json& report : reports) {
    Append(xml, "  <testcase classname=\"", Escaped(report.value("file", "")), "\" name=\"",
           Escaped(Cat(report.value("name", ""), " ", report.value("target", ""))), "\">");
    const char* element = GradeOf(report) == kHasBug ? "failure" : "skipped";
    if (GradeOf(report) != kPasses)
      Append(xml, "<", element, " message=\"", Escaped(report.value("verdict", "")), "\">",
             Escaped(DetailOf(report)), "</", element, ">");
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

}  // namespace warpsmith::fuzz
