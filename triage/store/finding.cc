#include "triage/store/finding.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "support/text.h"
#include "triage/evidence/probe.h"

namespace warpsmith::triage {

std::string Name(FindingState state) { return std::string(kStates[static_cast<size_t>(state)]); }

absl::StatusOr<FindingState> ParseState(std::string_view name) {
  const auto* found = std::ranges::find(kStates, name);
  if (found == kStates.end()) return BadInput(Quoted(name), " is no state of a finding");
  return static_cast<FindingState>(found - kStates.begin());
}

Finding Summarize(const Failure& reduced) {
  constexpr size_t kWordsInTitle = 6;
  Finding finding{.verdict = oracles::VerdictClass::Of(reduced.verdict),
                  .form = absl::StrJoin(FormOf(reduced.test.program), " "),
                  .build = ToString(reduced.test.build),
                  .operations = CountOperations(reduced.test),
                  .shown_by = ShownByOf(reduced.verdict)};
  Rename(finding, absl::StrFormat(
                      "%010x", StableHash(Cat(finding.verdict.name(), ":", finding.form)) >> 24));
  std::vector<std::string> words = WordsOf(reduced.test.program);
  if (words.size() > kWordsInTitle) {
    words.resize(kWordsInTitle);
    words.emplace_back("...");
  }
  finding.title = Cat(finding.verdict.name(), ": ", absl::StrJoin(words, ", "));
  return finding;
}

void Rename(Finding& finding, const std::string& id) {
  finding.id = id;
  finding.folder = Cat(finding.is_finding() ? "findings" : finding.verdict.name(), "/", id);
}

bool IsBetterExample(const Finding& one, const Finding& other) {
  const auto rank = [](const Finding& finding) {
    const bool is_sure = finding.is_finding() && finding.shown_by == ShownBy::kHardware;
    return std::tuple(!is_sure, finding.confirmation != Confirmation::kContradicted,
                      !finding.is_finding(), IsCostlyToRepeat(finding.verdict.verdict()),
                      finding.operations);
  };
  return rank(one) < rank(other);
}

void Rank(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& one) {
    // Wrong code is worst, as nothing tells the user of it.
    return std::tuple(!one.is_open(), !one.is_finding(), !one.known_as.empty(), !one.from_cpp,
                      !one.first_fixed.empty(), one.verdict.kind != oracles::Verdict::kWrongCode,
                      -one.hits, std::string_view(one.id));
  });
}

}  // namespace warpsmith::triage
