#include "triage/corpus/judge.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "oracles/compare.h"
#include "triage/markup.h"

namespace warpsmith {
namespace {

constexpr int kTriesBeforeFixed = 5;  // A bug may show only now and then.

// A later release may know more bits than the one that wrote the entry, or fewer.
bool Agree(const std::string& written, const std::string& emulated) {
  return std::ranges::equal(written, emulated,
                            [](char a, char b) { return a == b || a == '?' || b == '?'; });
}

// Wrong code may also show as a fault, or only now and then.
bool IsAsKnown(const Verdict& seen, const Verdict& known, const CorpusEntry& entry) {
  if (seen.built && known.built)
    return (seen.stage == Stage::kFrontEnd) == (known.stage == Stage::kFrontEnd);
  return seen.name() == known.name() && (entry.messages.empty() || seen.message().empty() ||
                                         std::ranges::count(entry.messages, seen.message()) > 0);
}

bool ShowsWithNoGpu(const Verdict& verdict) {
  return verdict.is_bug() && (!verdict.built || verdict.stage == Stage::kFrontEnd);
}

}  // namespace

std::vector<std::string> AnswerOf(const Subject& subject) {
  constexpr size_t kMostDigits = 4096;
  std::vector<std::string> lines;
  for (const Buffers& buffers : subject.expected) {
    for (const Cells& cells : buffers) {
      std::string line = MaskedHex(cells, BitsOf(cells));
      if (line.size() > kMostDigits) line = absl::StrFormat("hash %016x", StableHash(line));
      const bool written =
          std::ranges::any_of(cells, [](const Cell& cell) -> bool { return cell.stored; });
      lines.push_back(written ? line : "unchanged");
    }
  }
  return lines;
}

absl::StatusOr<EntryResult> Judge(const CorpusEntry& entry, const Rig& rig, const Subject& subject,
                                  const Build& build) {
  using enum EntryResult::Outcome;
  const std::string toolchain = rig.toolchain.name();
  const auto result = [&](EntryResult::Outcome outcome, std::string detail) {
    return EntryResult{entry.file.filename(), toolchain, outcome, std::move(detail)};
  };
  const std::vector<std::string> answer = AnswerOf(subject);
  if (!subject.launches.empty() && !std::ranges::equal(entry.expected, answer, Agree))
    return result(kRegression, Cat("the emulator gives ", Quoted(absl::StrJoin(answer, " ")),
                                   ", which is not the entry's answer"));
  if (const absl::Status taken = rig.Takes(subject, build); !taken.ok())
    return result(kSkipped, std::string(taken.message()));

  const bool should_fail = !entry.KnownVerdict(toolchain).empty();
  const Verdict known =
      Verdict::FromName(should_fail ? entry.KnownVerdict(toolchain) : entry.verdict);
  const bool decides = rig.testbed.For(build).device != nullptr || ShowsWithNoGpu(known);
  Verdict verdict;
  for (int i = 0; i < (should_fail && decides ? kTriesBeforeFixed : 1) && !verdict.is_failure();
       ++i) {
    ASSIGN_OR_RETURN(verdict, Examine(rig.testbed, subject, build));
  }
  if (verdict.kind == Verdict::kDisputed && !verdict.built && entry.IsOlderThanAllTried(toolchain))
    return result(kSkipped, "the toolchain is too old to build it");
  if (verdict.is_failure()) {
    EntryResult failed =
        result(should_fail && IsAsKnown(verdict, known, entry) ? kKnownFailure : kRegression,
               Cat(verdict.name(), ": ", verdict.detail));
    failed.verdict = verdict.name();
    failed.message = verdict.message();
    return failed;
  }
  if (verdict.kind == Verdict::kNotJudged) return result(kSkipped, verdict.detail);
  if (!decides)
    return result(kSkipped, Cat("it builds, and running it needs a GPU for ", build.arch.name()));
  return result(should_fail ? kNewlyFixed : kPass, should_fail ? "it was: " + known.name() : "");
}

std::string JunitOf(std::span<const EntryResult> results) {
  const auto count = [&](EntryResult::Outcome outcome) {
    return std::ranges::count(results, outcome, &EntryResult::outcome);
  };
  std::string xml = absl::StrFormat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"warpsmith "
      "corpus\" "
      "tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\">\n",
      results.size(), count(EntryResult::kRegression), count(EntryResult::kSkipped));
  for (const EntryResult& one : results) {
    const std::string message =
        Escaped(Cat(kOutcomeNames[one.outcome], one.detail.empty() ? "" : ": ", one.detail));
    absl::StrAppendFormat(&xml, R"(  <testcase classname="%s" name="%s" time="%.3f">)",
                          Escaped(one.toolchain), Escaped(one.entry), one.seconds);
    if (one.outcome >= EntryResult::kSkipped) {
      Append(xml, one.outcome == EntryResult::kSkipped ? "<skipped" : "<failure", " message=\"",
             message, "\"/>");
    } else {
      Append(xml, "<system-out>", message, "</system-out>");
    }
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

}  // namespace warpsmith
