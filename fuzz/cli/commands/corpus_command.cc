#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "fuzz/campaign/setup.h"
#include "fuzz/check/inline_headers.h"
#include "fuzz/cli/commands/commands.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/output_file.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/regression/judge.h"

namespace warpsmith::fuzz {
namespace {

using EntryResults = std::vector<triage::EntryResult>;

constexpr const char* kUsualFolder = "seeds";

bool ResemblesJunit(const std::string& text) {
  return text.starts_with("<?xml") && text.ends_with("</testsuites>\n") &&
         absl::StrContains(text, "<testsuites>\n<testsuite name=\"warpsmith corpus\"");
}
constexpr OutputKind kJunitFile = {"warpsmith corpus run", "<!--", "-->", ResemblesJunit};

void NoteVersions(const std::vector<triage::VersionResult>& versions, triage::CorpusEntry& entry) {
  for (const triage::VersionResult& result : versions) {
    if (result.runs > 0)
      (result.failures > 0 ? entry.fails : entry.passes).push_back(result.toolchain);
  }
}

absl::StatusOr<triage::CorpusEntry> EntryOfFinding(const Target& target) {
  ASSIGN_OR_RETURN(const auto found,
                   OpenFinding(target.kernel.file, target.id, triage::Store::kRead));
  const auto& [finding, reduced, original, environment, explanation] = found.details;
  if (!reduced.verdict.is_bug())
    return absl::FailedPreconditionError(
        Cat(finding.id, " is disputed, so its right answer is not known"));
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(reduced.test));
  triage::CorpusEntry entry{.file = "entry.ws",
                            .title = finding.title,
                            .id = finding.id,
                            .verdict = finding.verdict,
                            .expected = triage::AnswerOf(subject),
                            .kernel = PrintCase(reduced.test)};
  NoteVersions(explanation.versions, entry);
  entry.Record(finding.toolchain, finding.verdict, reduced.verdict.message());
  if (finding.from_cpp) entry.notes.emplace_back("CUDA C++ with no inline PTX reaches it.");
  if (!finding.link.empty()) entry.notes.push_back(Cat(Name(finding.state), ": ", finding.link));
  return entry;
}

absl::StatusOr<triage::CorpusEntry> EntryOfFile(const Target& target) {
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(target));
  ASSIGN_OR_RETURN(const std::vector<Examination> examinations, ExamineFile(file, true));
  const Examination& worst = Worst(examinations);
  const oracles::Verdict& verdict = worst.verdict;
  oracles::Subject subject = *worst.subject;
  if (verdict.built || !subject.launches.empty())
    RETURN_IF_ERROR(WithContext(subject.doubt, file.name));
  if (verdict.kind == oracles::Verdict::kDisputed || verdict.kind == oracles::Verdict::kNotJudged)
    return absl::FailedPreconditionError(Cat(
        file.name, " is ", verdict.name(), ", so its right answer is not known: ", verdict.detail));
  const Path name = Path(file.name).filename();
  constexpr std::array kExtensions = {".ws", ".ptx", ".cu"};
  triage::CorpusEntry entry{.file = Cat("entry", kExtensions[file.language]),
                            .title = name.stem(),
                            .build = ToString(worst.build),
                            .kernel = file.text};
  if (const absl::StatusOr<triage::CorpusEntry> old = triage::ReadEntry(file.name); old.ok())
    entry.kernel = old->kernel;
  if (!file.test && !subject.launches.empty()) {
    subject.launches = {subject.launches[verdict.launch]};
    subject.expected = {subject.expected[verdict.launch]};
    entry.kernel.insert(0, LaunchComment(subject.launches[0]));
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
  NoteVersions(versions, entry);
  entry.Record(file.toolset.toolchains[worst.toolchain].name(), oracles::VerdictClass::Of(verdict),
               verdict.message());
  return entry;
}

// `subjects` has one for each toolchain, or one for all.
absl::StatusOr<EntryResults> JudgeWithEach(const triage::CorpusEntry& entry, const Toolset& toolset,
                                           const std::vector<oracles::Subject>& subjects,
                                           const ir::Build& build) {
  EntryResults results;
  for (const triage::Configuration& config : toolset.configs()) {
    const oracles::Subject& subject = subjects[subjects.size() == 1 ? 0 : results.size()];
    const absl::Time start = absl::Now();
    ASSIGN_OR_RETURN(results.emplace_back(), Judge(entry, config, subject, build));
    results.back().seconds = absl::ToDoubleSeconds(absl::Now() - start);
  }
  return results;
}

absl::StatusOr<EntryResults> RunCase(const triage::CorpusEntry& entry, const Toolset& toolset) {
  ASSIGN_OR_RETURN(const std::string text, ReadSource(entry.file));
  ASSIGN_OR_RETURN(ir::Case test, routes::ParseCase(text));
  if (!entry.build.empty()) {
    ASSIGN_OR_RETURN(test.build, routes::ParseBuild(ir::BuildWords(entry.build)));
    RETURN_IF_ERROR(Verify(test));
  }
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(test));
  return JudgeWithEach(entry, toolset, {subject}, test.build);
}

absl::StatusOr<EntryResults> RunForeign(const triage::CorpusEntry& entry,
                                        ToolsetOptions toolset_options) {
  toolset_options.nvrtc_options = entry.options;
  ASSIGN_OR_RETURN(
      KernelFile file,
      KernelFile::Load({.file = entry.file, .build = entry.build, .fuses_by_default = false},
                       toolset_options));
  RETURN_IF_ERROR(file.toolset.AddCompilers());
  std::vector<oracles::Subject> subjects(file.toolset.toolchains.size());
  for (size_t i = 0; i < subjects.size(); ++i) {
    if (!routes::Supports(file.toolset.toolchains[i], file.build).ok()) continue;
    ASSIGN_OR_RETURN(const auto made, file.SubjectFor(i, file.build));
    subjects[i] = *made;
  }
  return JudgeWithEach(entry, file.toolset, subjects, file.build);
}

// For each entry, a result for each toolchain.
absl::StatusOr<std::vector<EntryResults>> RunEntries(
    const std::vector<triage::CorpusEntry>& entries, ToolsetOptions toolset_options) {
  std::vector<EntryResults> results(entries.size());
  std::vector<runtime::Toolchain> toolchains;
  const auto keep = [&](size_t i, absl::StatusOr<EntryResults> some) {
    const std::string file = entries[i].file.string();
    // An entry that is beyond the emulator must not hide what the others show.
    if (absl::IsUnimplemented(some.status())) {
      for (const runtime::Toolchain& toolchain : toolchains)
        results[i].push_back({entries[i].file.filename(), toolchain.name(),
                              triage::EntryResult::kSkipped, std::string(some.status().message())});
      return absl::OkStatus();
    }
    if (!some.ok())
      return WithContext(some.status(),
                         absl::StartsWith(some.status().message(), file) ? "" : file);
    results[i] = *std::move(some);
    return absl::OkStatus();
  };
  {
    ASSIGN_OR_RETURN(Toolset toolset, Toolset::Open(toolset_options));
    RETURN_IF_ERROR(toolset.AddCompilers());
    toolchains = toolset.toolchains;
    toolset_options.on = toolset.gpu ? "auto" : "cpu";
    const bool compiles_cuda =
        std::ranges::any_of(toolset.toolchains, &runtime::Toolchain::compiles_cuda);
    RETURN_IF_ERROR(ParallelFor(entries.size(), AllowedCores(), [&](size_t i) {
      const Path extension = entries[i].file.extension();
      if (extension == ".ws") return keep(i, RunCase(entries[i], toolset));
      // It cannot even be read without a front end, so each toolchain skips it.
      if (extension == ".cu" && !compiles_cuda)
        return keep(i,
                    JudgeWithEach(entries[i], toolset, {oracles::Subject{}}, {&ir::kCudaLanguage}));
      return absl::OkStatus();
    }));
  }
  // Each of these opens the GPU for itself, and only one may have it at a time.
  for (size_t i = 0; i < entries.size(); ++i) {
    if (results[i].empty()) RETURN_IF_ERROR(keep(i, RunForeign(entries[i], toolset_options)));
  }
  return results;
}

absl::Status Accept(triage::CorpusEntry entry, const EntryResults& results) {
  const std::string before = PrintEntry(entry);
  for (const triage::EntryResult& result : results) {
    if (result.outcome == triage::EntryResult::kPass ||
        result.outcome == triage::EntryResult::kNewlyFixed)
      entry.Record(result.toolchain, {});
    const bool is_news = result.outcome == triage::EntryResult::kRegression || !result.is_listed;
    if (is_news && result.verdict.is_bug())
      entry.Record(result.toolchain, result.verdict, result.message);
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

void Print(const EntryResults& results, bool json) {
  Json report = {{"results", Json::array()}};
  for (const triage::EntryResult& one : results) {
    report["results"].push_back({{"entry", one.entry},
                                 {"toolchain", one.toolchain},
                                 {"outcome", triage::kOutcomeNames[one.outcome]},
                                 {"detail", one.detail}});
    if (json) continue;
    std::cout << absl::StreamFormat("%-13s  %-8s  %s\n", triage::kOutcomeNames[one.outcome],
                                    one.toolchain, one.entry);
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
  if (Exists(file) && (!IsFile(file) || ReadFile(file).value_or("") != text))
    return BadInput(file.string(),
                    " is there already, and differs; remove it, or give another --name");
  RETURN_IF_ERROR(MakeFolders(folder));
  if (!Exists(file)) RETURN_IF_ERROR(ReplaceFile(file, text));
  const Json report = {{"output", file},
                       {"verdict", entry.verdict.is_bug() ? entry.verdict.name() : ""},
                       {"fails", entry.fails},
                       {"passes", entry.passes}};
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
  ASSIGN_OR_RETURN(const auto by_entry, RunEntries(entries, toolset_options));
  EntryResults results;
  for (size_t i = 0; i < entries.size(); ++i) {
    results.insert(results.end(), by_entry[i].begin(), by_entry[i].end());
    if (options.accept) RETURN_IF_ERROR(Accept(entries[i], by_entry[i]));
  }
  Print(results, json);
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
