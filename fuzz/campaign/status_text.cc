#include "fuzz/campaign/status_text.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "fuzz/campaign/batch.h"
#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/judged.h"
#include "support/json.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

std::string Setting(const triage::CampaignState& state, const std::string& name) {
  const auto found = state.settings.find(name);
  return found == state.settings.end() ? "" : found->second;
}

// Those whose names start with `prefix`, without it.
triage::Totals Prefixed(const triage::CampaignState& state, std::string_view prefix) {
  triage::Totals group;
  for (const auto& [name, value] : state.totals) {
    if (name.starts_with(prefix)) group[name.substr(prefix.size())] = value;
  }
  return group;
}

std::string Listed(const triage::Totals& totals) {
  return totals.empty() ? "none" : absl::StrJoin(totals, ", ", absl::PairFormatter(" "));
}

double Ratio(int64_t part, double whole) {
  return whole > 0 ? static_cast<double>(part) / whole : 0;
}
double Seconds(const triage::CampaignState& state) {
  return Ratio(state.total("milliseconds"), 1000);
}
double MedianReduction(const triage::CampaignState& state) {
  return Ratio(state.median_reduction_milliseconds, 1000);
}
int64_t HitsOfKnown(const triage::CampaignState& state) {
  int64_t hits = 0;
  for (const triage::KnownHits& known : state.known) hits += known.hits;
  return hits;
}
// Leaves out disputes and flaky results.
int64_t CountFindings(const triage::CampaignState& state) {
  return std::ranges::count(state.findings, true, &triage::Finding::is_finding);
}
double CheckedShare(const triage::CampaignState& state) {
  return Ratio(state.total("bits_checked"), static_cast<double>(state.total("bits_written")));
}

std::string SignalsText(const triage::CampaignState& state) {
  const int64_t mutants = state.total("mutants");
  return Cat(
      "reached:   ", state.signals[runtime::kSassOpcode], " SASS opcodes, ",
      state.signals[runtime::kSassPair], " pairs of them, ", state.signals[runtime::kPtxForm],
      " PTX forms", mutants > 0 ? Cat("; ", mutants, " cases were mutants") : "", "\n",
      state.total("kernel_mutants") == 0
          ? ""
          : Cat("kernels:   ", state.total("kernel_mutants"), " mutants of your own, of which ",
                state.total("kernel_mutants_judged"), " were well defined and judged\n"));
}

std::string TriageText(const triage::CampaignState& state) {
  return absl::StrFormat(
      "triage:    %d failures attributed and %d reduced, in a median of %.1f s; "
      "%d of %d audits disagreed\n",
      state.total("failures_attributed"), state.total("failures_reduced"), MedianReduction(state),
      state.total("audits_wrong"), state.total("audits"));
}

// What kept kernels from being judged, for one target or for all.
triage::Totals ReasonsOf(const triage::CampaignState& state, const std::string& target = "") {
  triage::Totals reasons;
  for (const auto& [name, count] : Prefixed(state, kUnjudgedOfTarget)) {
    const size_t space = name.find(' ');
    if (target.empty() || name.substr(0, space) == target) reasons[name.substr(space + 1)] += count;
  }
  return reasons;
}

double JudgedShare(const triage::CampaignState& state, const std::string& target) {
  return Ratio(state.total(kJudgedOfTarget + target),
               static_cast<double>(state.total(kKernelsOfTarget + target)));
}

std::string JudgedText(const triage::CampaignState& state) {
  constexpr size_t kMostReasons = 8;
  std::vector<std::string> shares;
  for (const auto& [target, kernels] : Prefixed(state, kKernelsOfTarget))
    shares.push_back(
        absl::StrFormat("%s %.1f%% of %d", target, 100 * JudgedShare(state, target), kernels));
  if (shares.empty()) return "";
  std::string text = Cat("judged:    ", absl::StrJoin(shares, ", "), "\n");
  const triage::Totals reasons = ReasonsOf(state);
  std::vector<std::pair<std::string, int64_t>> rows(reasons.begin(), reasons.end());
  std::ranges::sort(rows, {}, [](const auto& row) { return std::pair(-row.second, row.first); });
  for (size_t i = 0; i < std::min(rows.size(), kMostReasons); ++i)
    Append(text, i == 0 ? "unjudged:  " : "           ", rows[i].second, " as ", rows[i].first,
           "\n");
  if (rows.size() > kMostReasons)
    Append(text, "           --json lists ", rows.size() - kMostReasons, " more reasons\n");
  return text;
}

std::string TotalsText(const triage::CampaignState& state) {
  std::string text =
      Cat(ProgressLine(state), "\nseed ", Setting(state, "seed"),
          Setting(state, "shard").empty() ? "" : ", shard ", Setting(state, "shard"), ", ",
          ToolchainsText(Setting(state, "toolchain")), ", ", TargetsText(state.settings),
          ", on the ", Setting(state, "on") == "gpu" ? "GPU" : "CPU",
          "\nroutes:    ", Listed(Prefixed(state, "route_")),
          "\ncompilers: ", Listed(Prefixed(state, "toolchain_")),
          "\nfeatures:  ", Listed(Prefixed(state, "feature_")),
          "\nverdicts:  ", Listed(Prefixed(state, "verdict_")), "\n");
  absl::StrAppendFormat(
      &text,
      "checked:   %.1f%% of the output bits of the cases that ran; %d cases were only compiled\n",
      100 * CheckedShare(state), state.total("compiled_only"));
  Append(text, JudgedText(state), SignalsText(state), TriageText(state));
  if (!state.known.empty())
    Append(text, "known:     ", HitsOfKnown(state), " failures were of ", state.known.size(),
           " bugs found before\n");
  if (const int64_t errors = state.total("tool_errors"))
    Append(text, "errors:    ", errors, " of Warpsmith's own; none is a finding\n");
  if (Setting(state, "on") == "cpu" && state.total("cases") > 0 &&
      Prefixed(state, kJudgedOfTarget).empty())
    text += "note:      no machine code was run, so only crashes and front end bugs could show\n";
  return text;
}

}  // namespace

std::string ProgressLine(const triage::CampaignState& state) {
  return absl::StrFormat(
      "%.0f s: %d cases (%.0f/s), %d failing, %d findings, %d disputed, %d to reduce",
      Seconds(state), state.total("cases"), Ratio(state.total("cases"), Seconds(state)),
      state.total("failing_cases"), CountFindings(state), state.disputed(), state.waiting);
}

std::string LiveText(const triage::CampaignState& state) {
  return Cat(ProgressLine(state), "\nroutes:    ", Listed(Prefixed(state, "route_")),
             "\nverdicts:  ", Listed(Prefixed(state, "verdict_")), "\n", SignalsText(state),
             TriageText(state));
}

std::string ToolchainsText(const std::string& names) {
  return routes::RouteOfPackage(names) != nullptr ? names : "CUDA " + names;
}

std::string TargetsText(const triage::Settings& settings) {
  const auto named = settings.find("targets");
  if (named != settings.end() && named->second != "all") return named->second;
  return settings.contains("arch") ? settings.at("arch") : "";
}

std::string StatusText(const triage::CampaignState& state) {
  // A sweep leaves findings, but no campaign.
  std::string text = state.settings.empty() ? "" : TotalsText(state);
  if (state.waiting > 0) Append(text, "waiting:   ", WaitingNotice(state), "\n");
  if (!state.findings.empty())
    absl::StrAppendFormat(&text, "\n%-20s %4s %5s  %s\n", "folder", "ops", "hits", "title");
  for (const triage::Finding& finding : state.findings) {
    absl::StrAppendFormat(&text, "%-20s %4d %5d  %s [%s, %s]\n", finding.folder, finding.operations,
                          finding.hits, TitleWithName(finding), finding.toolchain, finding.build);
  }
  return text;
}

std::string CoverageText(const triage::CampaignState& state) {
  std::string text = absl::StrFormat("%-44s", "cases that ran with");
  for (const std::string& route : routes::RouteNames()) absl::StrAppendFormat(&text, " %9s", route);
  int missing = 0;
  for (const std::string& item : CoverageItems()) {
    absl::StrAppendFormat(&text, "\n%-44s", item);
    int64_t all = 0;
    for (const routes::Route* route : routes::AllRoutes()) {
      const int64_t cases = state.total(CoverageTotal(route->traits.language, item));
      absl::StrAppendFormat(&text, " %9d", cases);
      all += cases;
    }
    missing += all == 0 ? 1 : 0;
  }
  return Cat(text, "\n", missing, " of ", CoverageItems().size(), " items never ran\n");
}

std::string YieldText(const triage::CampaignState& state) {
  std::string text = absl::StrFormat("%-24s %9s %9s %9s %9s\n", "kernels with", "kernels", "CPU s",
                                     "findings", "expected");
  const Budget budget(state.totals);
  for (const auto& [trait, yield] : budget.yields())
    absl::StrAppendFormat(&text, "%-24s %9d %9.0f %9d %9.1f\n", trait, yield.kernels, yield.seconds,
                          yield.findings, yield.expected);
  return text;
}

std::string NewsLine(const triage::Finding& finding) {
  return Cat("new: ", finding.folder, "  ", TitleWithName(finding));
}

std::string TitleWithName(const triage::Finding& finding) {
  return finding.known_as.empty() ? finding.title : Cat(finding.title, " [", finding.known_as, "]");
}

Json JsonOf(const triage::Finding& finding) {
  Json json = {{"id", finding.id},
               {"verdict", finding.verdict.name()},
               {"title", finding.title},
               {"build", finding.build},
               {"toolchain", finding.toolchain},
               {"operations", finding.operations},
               {"hits", finding.hits},
               {"folder", finding.folder},
               {"state", Name(finding.state)},
               {"from_cpp", finding.from_cpp},
               {"first_bad", finding.first_bad},
               {"first_fixed", finding.first_fixed},
               {"shown_by", Name(finding.shown_by)},
               {"confirmation", Name(finding.confirmation)},
               {"fails_on", finding.fails_on},
               {"known_as", finding.known_as},
               {"sources", finding.sources},
               {"first_seen_seconds", Ratio(finding.first_milliseconds, 1000)}};
  if (!finding.link.empty())
    json[finding.state == triage::FindingState::kDuplicate ? "duplicate_of" : "link"] =
        finding.link;
  return json;
}

std::string StatusJson(const triage::CampaignState& state) {
  Json json = {{"cases", state.total("cases")},
               {"seconds", Seconds(state)},
               {"failing_cases", state.total("failing_cases")},
               {"findings", CountFindings(state)},
               {"disputed", state.disputed()},
               {"flaky", state.total("verdict_flaky")},
               {"waiting_to_reduce", state.waiting},
               {"median_reduction_seconds", MedianReduction(state)},
               {"triage_share", Ratio(state.total("milliseconds_reducing"),
                                      static_cast<double>(state.total("milliseconds_of_jobs")))},
               {"known_hits", HitsOfKnown(state)},
               {"checked_bit_share", CheckedShare(state)},
               {"routes", Prefixed(state, "route_")},
               {"toolchains", Prefixed(state, "toolchain_")},
               {"options", Prefixed(state, "option_")},
               {"features", Prefixed(state, "feature_")},
               {"verdicts", Prefixed(state, "verdict_")},
               {"settings", state.settings}};
  for (const char* name : {"failures_reduced", "failures_attributed", "audits", "audits_wrong",
                           "cases_steered", "failures_not_kept", "milliseconds_reducing",
                           "baseline_cases", "compiled_only", "not_judged", "tool_errors",
                           "mutants", "kernel_mutants", "kernel_mutants_judged", "digest"}) {
    json[name] = state.total(name);
  }
  for (size_t kind = 0; kind < runtime::kSignalNames.size(); ++kind)
    json[runtime::kSignalNames[kind]] = state.signals[kind];
  for (const std::string& item : CoverageItems()) {
    for (const routes::Route* route : routes::AllRoutes())
      json["coverage"][item][std::string(route->name())] =
          state.total(CoverageTotal(route->traits.language, item));
  }
  json["targets"] = Json::object();
  for (const auto& [target, kernels] : Prefixed(state, kKernelsOfTarget)) {
    json["targets"][target] = {{"cases", kernels},
                               {"judged", state.total(kJudgedOfTarget + target)},
                               {"judged_share", JudgedShare(state, target)},
                               {"unjudged", ReasonsOf(state, target)}};
  }
  json["yield"] = Json::object();
  const Budget budget(state.totals);
  for (const auto& [trait, yield] : budget.yields()) {
    json["yield"][trait] = {{"cases", yield.kernels},
                            {"cpu_seconds", yield.seconds},
                            {"findings", yield.findings},
                            {"expected", yield.expected}};
  }
  json["known"] = Json::array();
  for (const auto& [id, title, origin, hits] : state.known)
    json["known"].push_back({{"id", id}, {"title", title}, {"origin", origin}, {"hits", hits}});
  json["entries"] = Json::array();
  for (const triage::Finding& finding : state.findings) json["entries"].push_back(JsonOf(finding));
  return Dump(json) + "\n";
}

}  // namespace warpsmith::fuzz
