#include "triage/regression/judge.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "oracles/judge/compare.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/regression/expectation.h"
#include "triage/report/markup.h"

namespace warpsmith::triage {
namespace {

constexpr int kTriesBeforeFixed = 5;  // A bug may show only now and then.

// A later release may know more bits than the one that wrote the entry, or fewer.
bool Agree(const std::string& written, const std::string& emulated) {
  return std::ranges::equal(written, emulated,
                            [](char a, char b) { return a == b || a == '?' || b == '?'; });
}

std::vector<std::string> LinesOf(const oracles::Subject& subject, bool masks_open_bytes) {
  constexpr size_t kMostDigits = 4096;
  std::vector<std::string> lines;
  for (size_t i = 0; i < subject.expected.size(); ++i) {
    for (const oracles::Cells& cells :
         std::span(subject.expected[i]).first(subject.launches[i].buffer_count())) {
      std::string line = masks_open_bytes ? oracles::MaskedHex(cells, oracles::BitsOf(cells))
                                          : ToHex(oracles::BitsOf(cells));
      if (line.size() > kMostDigits) line = absl::StrFormat("hash %016x", StableHash(line));
      const bool written =
          std::ranges::any_of(cells, [](const oracles::Cell& cell) -> bool { return cell.stored; });
      lines.push_back(written ? line : "unchanged");
    }
  }
  return lines;
}

// A hash may be of bytes that are open now and were not then, as padding is.
bool HasAnswer(const oracles::Subject& subject, const std::vector<std::string>& written) {
  const std::vector<std::string> masked = LinesOf(subject, true);
  const std::vector<std::string> whole = LinesOf(subject, false);
  for (size_t i = 0; i < written.size() && i < masked.size(); ++i) {
    if (!Agree(written[i], masked[i]) && written[i] != whole[i]) return false;
  }
  return written.size() == masked.size();
}

// Wrong code may also show as a fault, or only now and then.
bool IsAsKnown(const oracles::Verdict& seen, oracles::VerdictClass known,
               const CorpusEntry& entry) {
  if (seen.built && known.verdict().built)
    return (seen.stage == oracles::Stage::kFrontEnd) == (known.stage == oracles::Stage::kFrontEnd);
  const bool says_the_same = std::ranges::any_of(entry.messages, [&](const std::string& stored) {
    return runtime::SaysTheSame(stored, seen.message());
  });
  // Where no other build takes the kernel, the known refusal is a dispute.
  if (seen.kind == oracles::Verdict::kDisputed) return says_the_same;
  return oracles::VerdictClass::Of(seen) == known &&
         (entry.messages.empty() || seen.message().empty() || says_the_same);
}

bool HasResult(const oracles::Subject& subject) {
  const auto is_result = [](const oracles::Cell& cell) { return cell.stored && cell.open != 0xff; };
  return std::ranges::any_of(subject.expected, [&](const oracles::Buffers& buffers) {
    return std::ranges::any_of(buffers, [&](const oracles::Cells& cells) {
      return std::ranges::any_of(cells, is_result);
    });
  });
}

// The interpreter does not see every bug that hardware does, as one of scheduling.
bool MayEscapeInterpreter(const CorpusEntry& entry, const Venue& venue) {
  return venue.is_interpreted && entry.OutcomesAt(venue).fails.empty() &&
         !entry.OutcomesAt({venue.target, venue.is_own, false}).fails.empty();
}

// A register that nothing wrote may hold the right value on a GPU, however often the kernel runs.
absl::StatusOr<oracles::Verdict> UnlessByLuck(const oracles::Verdict& pass,
                                              const oracles::Testbed& testbed,
                                              const oracles::Subject& subject,
                                              const ir::Build& build) {
  ASSIGN_OR_RETURN(oracles::Verdict seen, Examine(testbed.WithoutHardware(), subject, build));
  return seen.is_bug() && seen.hazard() != oracles::Hazard::kNone ? seen : pass;
}

// A toolchain that cannot even copy a word is broken, and its failure says nothing of an entry.
absl::Status CheckThatItCompiles(const Configuration& config, const ir::Build& like) {
  ASSIGN_OR_RETURN(ir::Case test, oracles::TrivialCase());
  oracles::Observation seen;
  for (const ir::Level level : {ir::Level::kO3, ir::Level::kO0}) {
    test.build = {.language = like.language, .level = level, .arch = like.arch};
    ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(test));
    ASSIGN_OR_RETURN(seen,
                     oracles::Compile(*config.testbed.compiler, subject.Source(like), test.build));
    if (seen.failed_stage == oracles::Stage::kNone) return absl::OkStatus();
  }
  return BadInput("the toolchain ", config.toolchain.name(), " does not compile a trivial kernel (",
                  ToString(test.build), "); mend it, or choose another with --toolchain:\n",
                  absl::StripAsciiWhitespace(seen.compiled.log));
}

}  // namespace

std::vector<std::string> AnswerOf(const oracles::Subject& subject) {
  return LinesOf(subject, true);
}

Venue VenueFor(const CorpusEntry& entry, Venue ran, oracles::VerdictClass seen, ShownBy shown_by) {
  const oracles::VerdictClass bug = seen.is_bug() ? seen : entry.verdict;
  const bool is_about_machine_code = !bug.is_bug() || bug.needs_machine_code();
  ran.is_interpreted = shown_by == ShownBy::kInterpreter && (!ran.is_own || is_about_machine_code);
  return ran;
}

absl::StatusOr<EntryResult> Judge(const CorpusEntry& entry, const Configuration& config,
                                  const oracles::Subject& subject, const ir::Build& build,
                                  bool is_own) {
  using enum EntryResult::Outcome;
  const runtime::Executor* executor = config.testbed.ExecutorFor(build);
  const ShownBy runner = executor != nullptr ? ShownByOf(executor->reach()) : ShownBy::kCompiler;
  const Venue venue{build.arch.name(), is_own, runner == ShownBy::kInterpreter};
  const auto result = [&](EntryResult::Outcome outcome, std::string detail) {
    EntryResult one{entry.file.filename(), config.toolchain.name(), outcome, std::move(detail)};
    one.venue = VenueFor(entry, venue, {}, runner);
    if (outcome != kSkipped) one.shown_by = outcome == kRegression ? ShownBy::kEmulator : runner;
    return one;
  };
  if (!subject.launches.empty() && !HasAnswer(subject, entry.expected))
    return result(kRegression,
                  Cat("the emulator gives ", Quoted(absl::StrJoin(AnswerOf(subject), " ")),
                      ", which is not the entry's answer"));
  if (const absl::Status taken = config.Takes(subject, build); !taken.ok())
    return result(kSkipped, std::string(taken.message()));
  const Expectation expected = ExpectationOf(entry, config.toolchain, venue);
  // A front end's PTX does not show a bug that comes after it.
  const oracles::VerdictClass sought =
      expected.may_fail() ? expected.known_verdicts[0] : entry.verdict;
  const bool decides = runner >= ShownBy::kInterpreter || !sought.needs_machine_code();
  // The interpreter always gives the same.
  const bool may_vary = runner == ShownBy::kHardware || !sought.verdict().built;
  const int tries = expected.may_fail() && may_vary ? kTriesBeforeFixed : 1;
  oracles::Verdict verdict;
  for (int i = 0; i < tries && verdict.kind == oracles::Verdict::kPass; ++i) {
    ASSIGN_OR_RETURN(verdict, Examine(config.testbed, subject, build));
  }
  if (verdict.kind == oracles::Verdict::kPass && expected.should_fail() &&
      runner == ShownBy::kHardware) {
    ASSIGN_OR_RETURN(verdict, UnlessByLuck(verdict, config.testbed, subject, build));
  }
  if (!verdict.built) RETURN_IF_ERROR(CheckThatItCompiles(config, build));
  const bool is_known = std::ranges::any_of(
      expected.known_verdicts,
      [&](oracles::VerdictClass one) { return IsAsKnown(verdict, one, entry); });
  if (verdict.kind == oracles::Verdict::kDisputed) {
    if (!verdict.built && expected.is_older_than_all)
      return result(kSkipped, "the toolchain is too old to build it");
    if (!verdict.built && !is_own && !is_known)
      return result(kSkipped, Cat("it does not build for ", venue.target));
    // That may as well be a mistake of the interpreter.
    if (ShownByOf(verdict) == ShownBy::kInterpreter && !(is_known && expected.should_fail()))
      return result(kSkipped, Cat(verdict.name(), ": ", verdict.detail));
  }
  if (verdict.is_failure()) {
    EntryResult failed =
        result(is_known ? kKnownFailure : kRegression, Cat(verdict.name(), ": ", verdict.detail));
    failed.verdict = oracles::VerdictClass::Of(verdict);
    failed.message = verdict.message();
    failed.shown_by = ShownByOf(verdict);
    failed.venue = VenueFor(entry, venue, failed.verdict, ShownByOf(verdict));
    failed.is_listed = expected.is_listed && expected.is_interpreted == failed.venue.is_interpreted;
    return failed;
  }
  if (verdict.kind == oracles::Verdict::kNotJudged) return result(kSkipped, verdict.detail);
  if (!HasResult(subject)) return result(kSkipped, "it builds, and has no result to compare");
  if (verdict.kind != oracles::Verdict::kPass || !decides)
    return result(kSkipped,
                  Cat("it builds, and running it needs a GPU for ", venue.target, ", or nvdisasm"));
  if (expected.may_fail() && sought.needs_machine_code() && MayEscapeInterpreter(entry, venue))
    return result(kSkipped, "the interpreter has never shown its bug, so it needs a GPU");
  if (!expected.should_fail()) return result(kPass, "");
  if (expected.is_interpreted && runner == ShownBy::kHardware)
    return result(kPass, "the interpreter showed " + sought.name());
  return result(kNewlyFixed, "it was: " + sought.name());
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
    absl::StrAppendFormat(
        &xml, R"(  <testcase classname="%s" name="%s" time="%.3f">)",
        Escaped(Cat(one.toolchain, one.venue.is_own ? "" : " " + one.venue.target)),
        Escaped(one.entry), one.seconds);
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

}  // namespace warpsmith::triage
