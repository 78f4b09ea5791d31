#include "triage/report/page.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/report/markup.h"
#include "triage/report/report.css.h"
#include "triage/report/report.html.h"
#include "triage/report/report.js.h"

namespace warpsmith::triage {
namespace {

// Text becomes markup only through these two.
std::string Tag(std::string_view tag, const std::string& markup) {
  return Cat("<", tag, ">", markup, "</", tag.substr(0, tag.find(' ')), ">");
}
std::string Text(std::string_view tag, const std::string& text) { return Tag(tag, Escaped(text)); }

std::string Pane(const std::string& title, const std::string& text) {
  constexpr size_t kMostBytes = 40'000;
  if (text.empty()) return "";
  return Tag("div",
             Text("h3", title) + Text("pre", Cat(std::string_view(text).substr(0, kMostBytes),
                                                 text.size() > kMostBytes ? "\n(cut short)" : "")));
}

std::string Section(const std::string& title, std::string_view tag, const std::string& markup) {
  return markup.empty() ? "" : Tag("div", Text("h3", title) + Tag(tag, markup));
}

std::string Facts(const FindingDetails& details) {
  const Finding& finding = details.finding;
  std::string facts;
  const auto fact = [&](const char* name, const std::string& value) {
    if (!value.empty()) Append(facts, Text("dt", name), Text("dd", value));
  };
  fact("Stage at fault", StageOf(details.reduced.verdict, details.reduced.test.build));
  fact("Least options", finding.build);
  fact("Failing levels", details.explanation.levels);
  fact("Toolchain", finding.toolchain);
  fact("Shown by", ShownByText(details));
  fact("Targets", details.explanation.targets.text());
  fact("Cause", details.reduced.verdict.cause);
  fact("Right in", absl::StrJoin(details.reduced.verdict.agrees, "; "));
  fact("Right with", absl::StrJoin(details.explanation.right_forms, "; "));
  fact("Known as", finding.known_as);
  fact("From the files", absl::StrJoin(finding.sources, ", "));
  fact("Folder", finding.folder);
  if (finding.link.starts_with("https://") || finding.link.starts_with("http://")) {
    Append(facts, "<dt>Report</dt>",
           Tag("dd", Text(Cat("a rel=\"noreferrer\" href=\"", Escaped(finding.link), "\""),
                          finding.link)));
  } else {
    fact(finding.state == FindingState::kDuplicate ? "Duplicate of" : "Report", finding.link);
  }
  return Tag("dl", facts);
}

std::string FirstWrongPanes(const oracles::WrongInstruction& wrong) {
  return Pane("Where the machine code goes wrong", FirstWrongText(wrong)) +
         Tag("div class=panes", Pane("That line in the bad build", wrong.code) +
                                    Pane("That line in the good build", wrong.good_code));
}

std::string Details(const Path& campaign, const Finding& finding) {
  const absl::StatusOr<FindingDetails> details = ReadDetails(campaign, finding);
  if (!details.ok()) return Text("p class=bad", std::string(details.status().message()));
  const Explanation& explanation = details->explanation;
  const Failure& reduced = details->reduced;
  std::string values;
  for (const auto& [place, type, expected, actual] : explanation.values)
    values += Tag("tr", Text("td", place) + Text("td", type) + Text("td class=good", expected) +
                            Text("td class=bad", actual));
  if (!values.empty()) values.insert(0, "<tr><th>Where<th>Type<th>Expected<th>Actual</tr>");
  std::string versions;
  for (const VersionResult& result : explanation.versions) {
    const char* cell = result.failures > 0 ? "td class=bad"
                       : result.runs > 0   ? "td class=good"
                                           : "td class=dim";
    versions += Tag("tr", Text("td", result.toolchain) + Text(cell, result.text()));
  }
  std::string workarounds;
  for (const std::string& workaround : explanation.workarounds)
    workarounds += Text("li", workaround);
  const Path folder = campaign / finding.folder;
  const ir::Build& build = reduced.test.build;
  std::string source;
  if (finding.from_cpp || (build.has_front_end() && !details->kernel)) {
    const ir::Language& language = finding.from_cpp ? ir::kCudaLanguage : *build.language;
    const Path file = folder / Cat(finding.from_cpp ? "from_cpp" : "kernel", language.extension);
    source = Cat("\n// As ", language.title, ":\n", ReadFile(file).value_or(""));
  }
  const std::string caveat = CaveatOf(*details);
  return Cat(
      Tag("div class=row", Facts(*details) + Section("Wrong values", "table", values) +
                               Section("Versions", "table", versions) +
                               Section("It passes if you", "ul", workarounds)),
      caveat.empty() ? "" : Text("p class=dim", caveat),
      explanation.values.empty()
          ? Pane(reduced.verdict.built ? "What went wrong" : "The compiler's log",
                 reduced.verdict.detail)
          : "",
      explanation.first_wrong ? FirstWrongPanes(*explanation.first_wrong) : "",
      Tag("div class=panes",
          Pane("Source", details->source() + source) + Pane("PTX", reduced.verdict.ptx) +
              Pane("SASS, bad", explanation.bad_sass) + Pane("SASS, good", explanation.good_sass)));
}

std::string Entry(const Path& campaign, const Finding& finding, size_t rank) {
  const std::string id = Escaped(finding.id);
  const std::string head = Cat(
      Text("td", Cat(rank)), Tag("td", Tag(Cat("a href=\"#", id, "\""), Tag("code", id))),
      Tag("td class=title",
          Escaped(finding.title) + (finding.known_as.empty()
                                        ? ""
                                        : Text("div class=dim", "known as " + finding.known_as))),
      Text("td", finding.verdict.name()), Text("td", finding.from_cpp ? "C++" : ""),
      Text("td", finding.first_bad), Text("td", finding.first_fixed), Text("td", Cat(finding.hits)),
      Text("td", Name(finding.state)), Text("td", Name(finding.shown_by)));
  return Tag(Cat("tbody id=\"", id, "\" data-verdict=\"", finding.verdict.name(),
                 "\" data-state=\"", Name(finding.state), "\""),
             Tag("tr class=head", head) +
                 Tag("tr class=more", Tag("td colspan=10", Details(campaign, finding)))) +
         "\n";
}

std::string OptionTags(const std::set<std::string>& values) {
  std::string options;
  for (const std::string& value : values) options += Text("option", value);
  return options;
}

// The charts are inline SVG of this size.
constexpr double kWidth = 400;
constexpr double kHeight = 190;

// 1, 2 or 5 times a power of ten, so that at most five of them reach `most`.
double TickFor(double most) {
  const double power = std::pow(10, std::floor(std::log10(std::max(most, 5.0) / 5)));
  for (const double times : {1, 2, 5}) {
    if (5 * times * power >= most) return times * power;
  }
  return 10 * power;
}

std::string Label(double x, double y, const char* anchor, const std::string& text) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         Escaped(text));
}

std::string Figure(const std::string& title, double height, const std::string& shapes) {
  return Cat("<figure><figcaption>", Escaped(title), R"(</figcaption><svg role="img" aria-label=")",
             Escaped(title), R"(" viewBox="0 0 )", kWidth, " ", height, "\">", shapes,
             "</svg></figure>\n");
}

// Each point is seconds and a value.
std::string LinePlot(const std::string& title,
                     const std::vector<std::pair<double, double>>& points) {
  constexpr double kLeft = 44;
  constexpr double kTop = 10;
  constexpr double kBottom = kHeight - 24;
  constexpr double kRight = kWidth - 22;
  double seconds = 1;
  double most = 1;
  for (const auto& [time, value] : points) {
    seconds = std::max(seconds, time);
    most = std::max(most, value);
  }
  const double tick = TickFor(most);
  const int ticks = static_cast<int>(std::ceil(most / tick));
  const auto x = [&](double time) { return kLeft + ((kRight - kLeft) * time / seconds); };
  const auto y = [&](double value) {
    return kBottom - ((kBottom - kTop) * value / (ticks * tick));
  };
  std::string shapes;
  for (int i = 0; i <= ticks; ++i) {
    absl::StrAppendFormat(&shapes, R"(<path class="grid" d="M%g %.1fH%g"/>)", kLeft, y(i * tick),
                          kRight);
    shapes += Label(kLeft - 6, y(i * tick) + 4, "end", Cat(i * tick));
  }
  const auto [unit, name] = seconds > 18'000 ? std::pair(3600, " h")
                            : seconds > 300  ? std::pair(60, " min")
                                             : std::pair(1, " s");
  const double step = TickFor(seconds / unit);
  for (int i = 0; i * step * unit <= seconds; ++i)
    shapes += Label(x(i * step * unit), kHeight - 6, "middle", Cat(i * step, name));
  shapes += R"(<polyline class="line" points=")";
  for (const auto& [time, value] : points)
    absl::StrAppendFormat(&shapes, "%.1f,%.1f ", x(time), y(value));
  return Figure(title, kHeight, shapes + "\"/>");
}

// A bar for each name, as long as its share of `whole`.
std::string BarPlot(const std::string& title,
                    const std::vector<std::pair<std::string, int64_t>>& bars, int64_t whole) {
  constexpr double kLeft = 100;
  constexpr double kRow = 21;
  std::string shapes;
  double y = 6;
  for (const auto& [name, count] : bars) {
    const double share =
        static_cast<double>(count) / static_cast<double>(std::max<int64_t>(whole, 1));
    const double length = (kWidth - kLeft - 44) * share;
    absl::StrAppendFormat(&shapes, R"(<rect class="bar" x="%g" y="%g" width="%.1f" height="14"/>)",
                          kLeft, y, length);
    Append(shapes, Label(kLeft - 6, y + 11, "end", name),
           Label(kLeft + length + 5, y + 11, "start", absl::StrFormat("%.0f%%", 100 * share)));
    y += kRow;
  }
  return Figure(title, std::max(y, kHeight), shapes);
}

std::string Plots(const CampaignState& state, const std::vector<Moment>& timeline) {
  const auto seconds = [](int64_t milliseconds) {
    return static_cast<double>(milliseconds) / 1000;
  };
  std::multiset<int64_t> times;
  for (const Finding& finding : state.findings) {
    if (finding.is_finding()) times.insert(finding.first_milliseconds);
  }
  std::vector<std::pair<double, double>> found = {{0, 0}};
  for (const int64_t time : times) {
    const double before = found.back().second;
    found.insert(found.end(), {{seconds(time), before}, {seconds(time), before + 1}});
  }
  const double in_all = found.back().second;
  found.emplace_back(seconds(state.total("milliseconds")), in_all);
  // Batches end in bursts, so the rate is taken over a fortieth of the campaign or more.
  std::vector<std::pair<double, double>> rates;
  Moment last;
  for (const Moment& moment : timeline) {
    const int64_t span = moment.milliseconds - last.milliseconds;
    if (span < std::max<int64_t>(state.total("milliseconds") / 40, 1000)) continue;
    rates.emplace_back(seconds(moment.milliseconds),
                       static_cast<double>(moment.cases - last.cases) / seconds(span));
    last = moment;
  }
  std::vector<std::pair<std::string, int64_t>> features;
  for (const auto& [name, count] : state.totals) {
    if (name.starts_with("feature_") && name != "feature_all")
      features.emplace_back(name.substr(8), count);
    if (name.starts_with("route_")) features.emplace_back(name.substr(6) + " route", count);
  }
  return LinePlot("Findings over time", found) + LinePlot("Kernels a second", rates) +
         BarPlot("Kernels with each feature", features, state.total("cases"));
}

std::string Figures(const CampaignState& state) {
  std::string figures;
  for (const auto& [count, name] :
       {std::pair<int64_t, const char*>(
            std::ranges::count(state.findings, true, &Finding::is_finding), "findings"),
        {std::ranges::count_if(
             state.findings,
             [](const Finding& one) { return one.is_finding() && one.known_as.empty(); }),
         "not known before"},
        {state.total("cases"), "kernels"},
        {state.total("milliseconds") / 1000, "seconds"},
        {state.total("failing_cases"), "failed"},
        {state.total("failures_attributed"), "attributed"},
        {state.total("failures_reduced"), "reduced"},
        {state.waiting, "queued"},
        {state.disputed(), "disputed"}})
    figures += Tag("div", Text("b", Cat(count)) + Text("span class=dim", name));
  return figures;
}

}  // namespace

bool ResemblesReportPage(const std::string& text) {
  return text.starts_with("<!DOCTYPE html>\n<html lang=en>") &&
         text.find("<title>Warpsmith: ") != std::string::npos &&
         text.ends_with("</script></body></html>\n");
}

absl::StatusOr<std::string> ReportPage(Store& store) {
  ASSIGN_OR_RETURN(const CampaignState state, store.Read());
  ASSIGN_OR_RETURN(const std::vector<Moment> timeline, store.progress().ReadTimeline());
  std::vector<std::string> settings;
  for (const auto& [name, value] : state.settings) {
    if (!value.empty()) settings.push_back(Cat(name, " ", value));
  }
  std::string known;
  for (const auto& [id, title, origin, hits] : state.known)
    known += Tag("tr", Tag("td", Text("code", id)) + Text("td", title) + Text("td", origin) +
                           Text("td", Cat(hits, " hits")));
  std::string findings;
  std::set<std::string> verdicts;
  std::set<std::string> states;
  size_t rank = 0;
  for (const Finding& finding : state.findings) {
    findings += Entry(store.folder(), finding, ++rank);
    verdicts.insert(finding.verdict.name());
    states.insert(Name(finding.state));
  }
  // It is one file, so that it works offline. What is put in is not searched again.
  return absl::StrReplaceAll(
      ForAbseil(embedded::report_html),
      {{"{{style}}", ForAbseil(embedded::report_css)},
       {"{{script}}", ForAbseil(embedded::report_js)},
       {"{{folder}}", Escaped(store.folder().string())},
       {"{{settings}}", Escaped(absl::StrJoin(settings, "; "))},
       {"{{figures}}", Figures(state)},
       {"{{plots}}", Plots(state, timeline)},
       {"{{waiting}}", state.waiting > 0 ? Text("p", WaitingNotice(state)) : ""},
       {"{{verdicts}}", OptionTags(verdicts)},
       {"{{states}}", OptionTags(states)},
       {"{{findings}}", findings},
       {"{{known}}",
        known.empty() ? "" : "<h2>Known bugs that were hit again</h2>" + Tag("table", known)}});
}

}  // namespace warpsmith::triage
