#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "fuzz/campaign/setup.h"
#include "fuzz/check/inline_headers.h"
#include "fuzz/cli/commands/commands.h"
#include "fuzz/cli/commands/corpus_runner.h"
#include "ir/launch/launch_text.h"
#include "ir/ws/ws_format.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/known.h"
#include "triage/regression/judge.h"

namespace warpsmith::fuzz {
namespace {

constexpr const char* kUsualFolder = "seeds";

bool ResemblesJunit(const std::string& text) {
  return text.starts_with("<?xml") && text.ends_with("</testsuites>\n") &&
         absl::StrContains(text, "<testsuites>\n<testsuite name=\"warpsmith corpus\"");
}
constexpr OutputKind kJunitFile = {"warpsmith corpus run", "<!--", "-->", ResemblesJunit};

// For an entry that has its verdict. `own` is the result that gave it that.
void NoteVersions(std::vector<triage::VersionResult> versions, const triage::VersionResult& own,
                  const std::string& message, const ir::Arch& target, triage::CorpusEntry& entry) {
  versions.push_back(own);
  for (const triage::VersionResult& result : versions) {
    const oracles::VerdictClass seen =
        result.failures > 0 ? entry.verdict : oracles::VerdictClass{};
    if (result.runs > 0)
      entry.Record(result.toolchain, seen, message,
                   VenueFor(entry, {target.name()}, seen, result.shown_by));
  }
}

absl::StatusOr<triage::CorpusEntry> EntryOfFile(const Target& target);

absl::StatusOr<triage::CorpusEntry> EntryOfFinding(const Target& target) {
  ASSIGN_OR_RETURN(const auto found,
                   OpenFinding(target.kernel.file, target.id, triage::Store::kRead));
  const auto& [finding, reduced, original, environment, explanation, kernel] = found.details;
  if (!reduced.verdict.is_bug())
    return absl::FailedPreconditionError(
        Cat(finding.id, " is disputed, so its right answer is not known"));
  if (kernel) {
    ASSIGN_OR_RETURN(triage::CorpusEntry entry, EntryOfFile(TargetOfCase(target, found.details)));
    entry.title = finding.title;
    entry.id = finding.id;
    return entry;
  }
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(reduced.test));
  triage::CorpusEntry entry{.file = "entry.ws",
                            .title = finding.title,
                            .id = finding.id,
                            .verdict = finding.verdict,
                            .expected = triage::AnswerOf(subject),
                            .kernel = PrintCase(reduced.test)};
  const ir::Arch& own = reduced.test.build.arch;
  NoteVersions(explanation.versions, {finding.toolchain, 1, 1, "", finding.shown_by},
               reduced.verdict.message(), own, entry);
  for (const bool fails : {true, false}) {
    const triage::ShownBy shown_by =
        reduced.verdict.built ? triage::ShownBy::kInterpreter : triage::ShownBy::kCompiler;
    const oracles::VerdictClass seen = fails ? finding.verdict : oracles::VerdictClass{};
    for (const std::string& other :
         fails ? explanation.targets.fails : explanation.targets.passes) {
      if (other != own.name())
        entry.Record(finding.toolchain, seen, "", VenueFor(entry, {other, false}, seen, shown_by));
    }
  }
  ASSIGN_OR_RETURN(const std::vector<triage::Evidence> records, found.store->evidence().Read());
  const triage::Grouping grouping(records);
  if (const triage::Cause* cause = grouping.CauseOf(finding.id)) NoteCause(*cause, entry);
  if (finding.from_cpp) entry.notes.emplace_back("CUDA C++ with no inline PTX reaches it.");
  if (!finding.link.empty()) entry.notes.push_back(Cat(Name(finding.state), ": ", finding.link));
  return entry;
}

absl::StatusOr<triage::CorpusEntry> EntryOfFile(const Target& target) {
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(target));
  RETURN_IF_ERROR(
      Require(file.language != KernelFile::kSource, "an entry holds a .ws, .ptx or .cu file"));
  ASSIGN_OR_RETURN(const std::vector<Examination> examinations, ExamineFile(file, true));
  const Examination& worst = Worst(examinations);
  const oracles::Verdict& verdict = worst.verdict;
  oracles::Subject subject = *worst.subject;
  if (verdict.built || !subject.launches.empty())
    RETURN_IF_ERROR(WithContext(subject.doubt, file.name));
  if (verdict.kind == oracles::Verdict::kDisputed || verdict.kind == oracles::Verdict::kNotJudged)
    return absl::FailedPreconditionError(Cat(
        file.name, " is ", verdict.name(), ", so its right answer is not known: ", verdict.detail));
  ir::Build build = worst.build;
  // With no failure to keep, it is for the build that it names.
  if (file.test && !verdict.is_bug()) {
    build = file.test->build = file.build;
    ASSIGN_OR_RETURN(subject, oracles::MakeSubject(*file.test));
  }
  const Path name = Path(file.name).filename();
  constexpr std::array kExtensions = {".ws", ".ptx", ".cu"};
  triage::CorpusEntry entry{.file = Cat("entry", kExtensions[file.language]),
                            .title = name.stem(),
                            .build = ToString(build),
                            .kernel = file.text};
  if (const absl::StatusOr<triage::CorpusEntry> old = triage::ReadEntry(file.name); old.ok())
    entry.kernel = old->kernel;
  if (!file.test && !subject.launches.empty()) {
    subject.launches = {subject.launches[verdict.launch]};
    subject.expected = {subject.expected[verdict.launch]};
    const std::string launch = LaunchComment(subject.launches[0]);
    if (!entry.kernel.starts_with(launch)) entry.kernel.insert(0, launch);
  }
  entry.expected = triage::AnswerOf(subject);
  entry.options = file.toolset.options.nvrtc_options;
  if (file.language == KernelFile::kCuda) InlineHeaders(entry.kernel, entry.options);
  for (const std::string& option : entry.options) {
    if (!option.starts_with("-D") && !option.starts_with("-I"))
      return BadInput("an entry can hold -D, -I and the options of --build, but not ", option);
  }
  if (!verdict.is_bug()) {
    if (const std::string obstacle = file.toolset.WhyNothingRuns(file.build.arch);
        !obstacle.empty())
      std::cerr << "no failure is recorded; " << obstacle << '\n';
    return entry;
  }
  entry.verdict = oracles::VerdictClass::Of(verdict);
  ASSIGN_OR_RETURN(const std::vector<triage::VersionResult> versions,
                   TryEachToolchain(file, worst.build, verdict, triage::kRunsOfAVersion));
  NoteVersions(
      versions,
      {file.toolset.toolchains[worst.toolchain].name(), 1, 1, "", triage::ShownByOf(verdict)},
      verdict.message(), worst.build.arch, entry);
  const oracles::Testbed testbed = file.toolset.testbed(worst.toolchain);
  if (file.test) file.test->build = worst.build;
  ASSIGN_OR_RETURN(const triage::Study study,
                   file.test
                       ? StudyFailure(testbed, file.toolset.configs(),
                                      triage::Failure{*file.test, verdict}, file.toolset.nvdisasm)
                       : StudyFailure(testbed, file.toolset.configs(),
                                      triage::FailingSubject{*worst.subject, worst.build, verdict},
                                      file.toolset.nvdisasm));
  NoteCause(study.cause, entry);
  return entry;
}

absl::Status Accept(triage::CorpusEntry entry, const EntryResults& results) {
  const std::string before = PrintEntry(entry);
  for (const triage::EntryResult& result : results) {
    if (result.outcome == triage::EntryResult::kPass ||
        result.outcome == triage::EntryResult::kNewlyFixed)
      entry.Record(result.toolchain, {}, "", result.venue);
    const bool is_news = result.outcome == triage::EntryResult::kRegression || !result.is_listed;
    if (is_news && result.verdict.is_bug())
      entry.Record(result.toolchain, result.verdict, result.message, result.venue);
  }
  if (PrintEntry(entry) == before) return absl::OkStatus();
  ASSIGN_OR_RETURN(const triage::CorpusEntry now, triage::ReadEntry(entry.file));
  if (PrintEntry(now) == before) return SaveResults(entry);
  std::cerr << entry.file.string() << " was changed during the run, so nothing is recorded in it\n";
  return absl::OkStatus();
}

int64_t CountOutcome(const EntryResults& results, size_t outcome) {
  return std::ranges::count(results, outcome, &triage::EntryResult::outcome);
}

void Print(const EntryResults& results, bool shows_targets, bool json) {
  Json report = {{"results", Json::array()}};
  for (const triage::EntryResult& one : results) {
    report["results"].push_back({{"entry", one.entry},
                                 {"toolchain", one.toolchain},
                                 {"outcome", triage::kOutcomeNames[one.outcome]},
                                 {"detail", one.detail},
                                 {"arch", one.venue.target},
                                 {"shown_by", one.shown_by ? Name(*one.shown_by) : ""}});
    if (json) continue;
    std::cout << absl::StreamFormat(
        "%-13s  %-8s  %s%s\n", triage::kOutcomeNames[one.outcome], one.toolchain,
        shows_targets ? absl::StrFormat("%-7s  ", one.venue.target) : "", one.entry);
    if (one.outcome == triage::EntryResult::kRegression)
      std::cout << "    " << one.detail.substr(0, one.detail.find('\n')) << '\n';
  }
  std::string totals;
  for (size_t outcome = 0; outcome < triage::kOutcomeNames.size(); ++outcome) {
    const int64_t count = CountOutcome(results, outcome);
    report["totals"][triage::kOutcomeNames[outcome]] = count;
    if (count > 0 || outcome == triage::EntryResult::kSkipped)
      Append(totals, totals.empty() ? "" : ", ", count, " ", triage::kOutcomeNames[outcome]);
  }
  std::cout << (json ? Dump(report) : totals) << '\n';
}

}  // namespace

CommandResult CorpusAddCommand(const Target& target, const CorpusOptions& options, bool json) {
  ASSIGN_OR_RETURN(triage::CorpusEntry entry,
                   target.id.empty() ? EntryOfFile(target) : EntryOfFinding(target));
  if (!options.title.empty()) entry.title = options.title;
  const Path folder = options.folder.empty() ? kUsualFolder : options.folder;
  const std::string name = triage::NameFor(options.name.empty() ? entry.title : options.name);
  const Path file = folder / (name + entry.file.extension().string());
  const std::string text = PrintEntry(entry);
  // An earlier release wrote the same entry without its cause.
  triage::CorpusEntry bare = entry;
  NoteCause({}, bare);
  if (Exists(file) &&
      (!IsFile(file) || !IsOneOf(ReadFile(file).value_or(""), {text, PrintEntry(bare)})))
    return BadInput(file.string(),
                    " is there already, and differs; remove it, or give another --name");
  RETURN_IF_ERROR(MakeFolders(folder));
  if (!Exists(file)) RETURN_IF_ERROR(ReplaceFile(file, text));
  // Whatever showed them, on the entry's own target.
  ASSIGN_OR_RETURN(const ir::Arch own, triage::OwnTargetOf(entry));
  triage::Outcomes outcomes = entry.OutcomesAt({own.name(), true, true});
  outcomes.fails.insert(outcomes.fails.end(), entry.fails.begin(), entry.fails.end());
  outcomes.passes.insert(outcomes.passes.end(), entry.passes.begin(), entry.passes.end());
  const Json report = {{"output", file},
                       {"verdict", entry.verdict.is_bug() ? entry.verdict.name() : ""},
                       {"fails", outcomes.fails},
                       {"passes", outcomes.passes}};
  return Answer(json, report, Cat("wrote ", file.string(), "\n"));
}

CommandResult CorpusRunCommand(const CorpusOptions& options, const ToolsetOptions& toolset_options,
                               bool json) {
  const Path folder =
      options.folder.empty() ? UsualCorpus(toolset_options.worker) : Path(options.folder);
  ASSIGN_OR_RETURN(const std::vector<triage::CorpusEntry> entries, triage::ReadEntries(folder));
  for (const triage::CorpusEntry& entry : entries) {
    std::error_code ignored;
    if (std::filesystem::equivalent(entry.file, options.junit, ignored))
      return BadInput("--junit would overwrite the entry ", options.junit);
  }
  if (!options.junit.empty()) RETURN_IF_ERROR(CheckOutput(options.junit, kJunitFile));
  std::cerr << entries.size() << " entries in " << folder.string() << '\n';
  ASSIGN_OR_RETURN(const std::vector<ir::Arch> targets, toolset_options.Targets());
  ASSIGN_OR_RETURN(const auto by_entry, RunEntries(entries, targets, toolset_options));
  EntryResults results;
  for (size_t i = 0; i < entries.size(); ++i) {
    results.insert(results.end(), by_entry[i].begin(), by_entry[i].end());
    if (options.accept) RETURN_IF_ERROR(Accept(entries[i], by_entry[i]));
  }
  Print(results, !targets.empty(), json);
  if (!options.junit.empty())
    RETURN_IF_ERROR(WriteOutput(options.junit, triage::JunitOf(results), kJunitFile));
  if (CountOutcome(results, triage::EntryResult::kRegression) > 0) {
    if (!options.accept)
      std::cerr << "if these failures are to be expected, --accept records them as known\n";
    return kExitBugFound;
  }
  if (CountOutcome(results, triage::EntryResult::kSkipped) < std::ssize(results)) return kExitOk;
  std::cerr << "warpsmith: nothing was judged, as every entry was skipped; " << results[0].entry
            << ": " << results[0].detail << '\n';
  return kExitCannotJudge;
}

}  // namespace warpsmith::fuzz
