#include "triage/finding.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/text.h"
#include "ir/ws_format.h"

namespace warpsmith {
namespace {

std::vector<std::string> Words(const Program& program) {
  std::vector<std::string> words;
  std::vector<std::string> accesses;
  ForEachStatement(program.body, [&](const Statement& statement) {
    if (statement.is_access()) {
      accesses.push_back(Cat(kStatementWords[statement.kind], ".b", 8 * statement.width));
    } else if (statement.kind == Statement::kRecast) {
      words.push_back(Cat("recast.b", Bits(program.Of(statement.target).type), ".b",
                          Bits(program.Of(statement.sources[0]).type)));
    } else if (statement.collective != nullptr) {
      words.push_back(statement.collective->name);
    } else if (statement.reduction != Reduction::kNone) {
      words.push_back(Cat(kStatementWords[statement.kind], ".", Name(statement.reduction)));
    } else if (statement.kind != Statement::kApply) {
      words.emplace_back(kStatementWords[statement.kind]);
    } else if (statement.op->mnemonic != "mov") {
      words.push_back(statement.op->name);
    }
  });
  return words.empty() ? accesses : words;
}

}  // namespace

std::vector<std::string> FormOf(const Program& program) {
  std::vector<std::string> words = Words(program);
  std::ranges::sort(words);
  return words;
}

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
  std::vector<std::string> words = Words(reduced.test.program);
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
