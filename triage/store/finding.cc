#include "triage/store/finding.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "support/text.h"

namespace warpsmith {

Finding Summarize(const Failure& reduced) {
  constexpr size_t kWordsInTitle = 6;
  const Verdict::Kind kind = reduced.verdict.kind;
  Finding finding{.verdict = reduced.verdict.name(),
                  .form = absl::StrJoin(FormOf(reduced.test.program), " "),
                  .build = ToString(reduced.test.build),
                  .operations = CountOperations(reduced.test),
                  .is_finding = kind != Verdict::kDisputed && kind != Verdict::kFlaky};
  Rename(finding,
         absl::StrFormat("%010x", StableHash(Cat(finding.verdict, ":", finding.form)) >> 24));
  std::vector<std::string> words = WordsOf(reduced.test.program);
  if (words.size() > kWordsInTitle) {
    words.resize(kWordsInTitle);
    words.emplace_back("...");
  }
  finding.title = Cat(finding.verdict, ": ", absl::StrJoin(words, ", "));

  return finding;
}

void Rename(Finding& finding, const std::string& id) {
  finding.id = id;
  finding.folder = Cat(finding.is_finding ? "findings" : finding.verdict, "/", id);
}

void Rank(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& one) {
    // Wrong code is worst, as nothing tells the user of it.
    return std::tuple(!one.is_open(), !one.is_finding, !one.from_cpp, !one.first_fixed.empty(),
                      !one.verdict.ends_with("wrong code"), -one.hits, std::string_view(one.id));
  });
}

}  // namespace warpsmith
