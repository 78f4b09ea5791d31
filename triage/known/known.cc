#include "triage/known/known.h"

#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/regression/expectation.h"
#include "triage/store/bug_tracker.h"
#include "triage/store/campaign_folder.h"

namespace warpsmith::triage {
namespace {

struct Example {
  std::string id;
  std::string title;
  Path file;
  const CorpusEntry* entry = nullptr;
};

std::string NameIn(const Path& folder, const std::string& name) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(folder / name, ignored).parent_path().filename() / name;
}

// A refusal is told by its message alone.
bool HasCause(const CorpusEntry& entry) {
  return !entry.needs.empty() ||
         (!entry.messages.empty() && entry.verdict.kind != oracles::Verdict::kCrash);
}

Cause CauseOf(const CorpusEntry& entry, std::span<const Configuration> configs) {
  Cause cause{
      .verdict = entry.verdict,
      .signature = ParseSignature(entry.needs).value_or(Signature{}),
      .levels = {ParseLevels(entry.levels).value_or(Levels{})},
      // For wrong code, a message is of some other toolchain that fails to build it.
      .message = entry.messages.empty() || entry.verdict.verdict().built ? "" : entry.messages[0],
      .name = entry.file.filename(),
      .fault_sites = {entry.fault_sites.begin(), entry.fault_sites.end()}};
  const Venue own{OwnTargetOf(entry).value_or(ir::Arch{}).name()};
  for (const Configuration& config : configs) {
    if (const Expectation expected = ExpectationOf(entry, config.toolchain, own);
        expected.is_listed)
      cause.toolchains[config.toolchain.name()] = expected.may_fail();
  }
  return cause;
}

// Its own, and then those that its entry says this toolchain fails on.
std::vector<ir::Arch> TargetsToTry(const Example& example, const ir::Arch& own,
                                   const runtime::Toolchain& toolchain) {
  std::vector<ir::Arch> targets = {own};
  for (const ir::Arch& other : ir::EveryChip()) {
    if (example.entry == nullptr || other == own) continue;
    const Expectation expected = ExpectationOf(*example.entry, toolchain, {other.name(), false});
    // A fault may be an endless loop, and this target may be the GPU's.
    if (expected.should_fail() &&
        expected.known_verdicts[0].kind != oracles::Verdict::kRuntimeFault)
      targets.push_back(other);
  }
  return targets;
}

// With the first of `configs` that fails it. Its verdict is a pass if none does.
absl::StatusOr<Cause> StudyExample(const Example& example, std::span<const Configuration> configs) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(example.file));
  absl::StatusOr<ir::Case> test = routes::ParseCase(text);
  RETURN_IF_ERROR(WithContext(test.status(), example.file.string()));
  const ir::Arch own = test->build.arch;
  for (const Configuration& config : configs) {
    for (const ir::Arch& target : TargetsToTry(example, own, config.toolchain)) {
      test->build.arch = target;
      if (!routes::Supports(config.toolchain, test->build).ok() || !Verify(*test).ok()) continue;
      ASSIGN_OR_RETURN(const oracles::Verdict verdict, ExamineCase(config.testbed, *test));
      if (!verdict.is_bug()) continue;
      ASSIGN_OR_RETURN(Study study,
                       StudyFailure(config.testbed, configs, Failure{*test, verdict}, {}));
      return std::move(study.cause);
    }
  }
  return Cause{};
}

// One for each. Its verdict is a pass if the example no longer fails.
absl::StatusOr<std::vector<Cause>> StudyAll(const std::vector<Example>& examples,
                                            std::span<const Configuration> configs, int jobs) {
  std::vector<Cause> causes(examples.size());
  RETURN_IF_ERROR(ParallelFor(examples.size(), jobs, [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(causes[i], StudyExample(examples[i], configs));
    causes[i].id =
        examples[i].id.empty() ? IdOf(ReadFile(examples[i].file).value_or("")) : examples[i].id;
    causes[i].title = examples[i].title;
    causes[i].name =
        examples[i].entry != nullptr ? examples[i].file.filename().string() : causes[i].id;
    return absl::OkStatus();
  }));
  return causes;
}

absl::StatusOr<std::vector<Example>> FindingsWithNoCause(Store& store, const Grouping& grouping) {
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store.findings().Read());
  std::vector<Example> examples;
  for (const Finding& finding : findings) {
    if (grouping.CauseOf(finding.id) == nullptr)
      examples.push_back({finding.id, finding.title, store.folder() / finding.folder / "case.ws"});
  }
  return examples;
}

absl::StatusOr<std::vector<Cause>> ReadCampaign(const Path& folder,
                                                std::span<const Configuration> configs, int jobs) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(folder, Store::kSnapshot));
  ASSIGN_OR_RETURN(const std::vector<Evidence> records, store->evidence().Read());
  ASSIGN_OR_RETURN(const auto former_ids, store->findings().ReadFormerIds());
  const Grouping grouping(records);
  ASSIGN_OR_RETURN(const std::vector<Example> bare, FindingsWithNoCause(*store, grouping));
  ASSIGN_OR_RETURN(std::vector<Cause> causes, StudyAll(bare, configs, jobs));
  // One for each id, with all its patterns. Those that lead a group come first, and so do again.
  std::map<std::string, size_t> places;
  for (const Evidence& record : records) {
    if (!record.cause) continue;
    const auto [place, is_first] = places.emplace(record.id, causes.size());
    if (is_first) causes.emplace_back(*record.cause).id = record.id;
    Absorb(causes[place->second], *record.cause);
  }
  std::ranges::sort(
      causes, {}, [&](const Cause& one) { return std::pair(former_ids.contains(one.id), one.id); });
  std::vector<Cause> unfixed;
  for (Cause& cause : causes) {
    const std::string& id = former_ids.contains(cause.id) ? former_ids.at(cause.id) : cause.id;
    ASSIGN_OR_RETURN(const std::optional<Finding> finding, store->findings().Get(id));
    if (cause.origin.empty()) cause.name = id;
    if (finding) cause.title = finding->title;
    if (finding ? finding->state != FindingState::kFixed : !cause.origin.empty())
      unfixed.push_back(std::move(cause));
  }
  return unfixed;
}

absl::StatusOr<std::vector<Cause>> ReadCorpus(const Path& folder,
                                              std::span<const Configuration> configs, int jobs) {
  ASSIGN_OR_RETURN(const std::vector<CorpusEntry> entries, ReadEntries(folder));
  std::vector<Example> examples;
  for (const CorpusEntry& entry : entries) {
    if (entry.file.extension() == ".ws")
      examples.push_back({entry.id, entry.title, entry.file, &entry});
  }
  ASSIGN_OR_RETURN(std::vector<Cause> causes, StudyAll(examples, configs, jobs));
  // Other kernels have no pattern that a program could be searched for, but they still give a name.
  for (const CorpusEntry& entry : entries) {
    if (entry.file.extension() == ".ws" || !HasCause(entry)) continue;
    Cause& cause = causes.emplace_back(CauseOf(entry, configs));
    cause.id = entry.id.empty() ? IdOf(entry.kernel) : entry.id;
    cause.title = entry.title;
  }
  return causes;
}

}  // namespace

absl::StatusOr<std::vector<Cause>> ReadKnown(const Path& folder,
                                             std::span<const Configuration> configs, int jobs) {
  absl::StatusOr<std::vector<Cause>> causes =
      (IsCampaignFolder(folder) ? ReadCampaign : ReadCorpus)(folder, configs, jobs);
  RETURN_IF_ERROR(WithContext(causes.status(), "--known takes a campaign's folder or a corpus"));
  std::erase_if(*causes, [](const Cause& cause) { return !cause.verdict.is_bug(); });
  for (Cause& cause : *causes) {
    if (!cause.origin.empty()) continue;
    cause.origin = folder.string();
    cause.name = NameIn(folder, cause.name);
  }
  return causes;
}

std::vector<Cause> ReadNames(const Path& corpus, std::span<const Configuration> configs) {
  std::vector<Cause> causes;
  for (const CorpusEntry& entry : ReadEntries(corpus).value_or(std::vector<CorpusEntry>{})) {
    if (!HasCause(entry)) continue;
    Cause cause = CauseOf(entry, configs);
    cause.name = NameIn(corpus, cause.name);
    causes.push_back(cause);
    for (const std::string& form : entry.also_needs) {
      cause.signature = ParseSignature(form).value_or(Signature{});
      causes.push_back(cause);
    }
  }
  return causes;
}

void NoteCause(const Cause& cause, CorpusEntry& entry) {
  entry.needs = ToString(cause.signature);
  entry.levels = cause.levels.empty() || entry.needs.empty() ? "" : ToString(*cause.levels.begin());
  entry.fault_sites.clear();
  if (!entry.needs.empty())
    entry.fault_sites.assign(cause.fault_sites.begin(), cause.fault_sites.end());
}

absl::Status StudyFindingsWithNoCause(Store& store, std::span<const Configuration> configs,
                                      int jobs) {
  BugTracker tracker(store);
  RETURN_IF_ERROR(tracker.Load({}));
  ASSIGN_OR_RETURN(const std::vector<Example> bare, FindingsWithNoCause(store, tracker.grouping()));
  ASSIGN_OR_RETURN(const std::vector<Cause> causes, StudyAll(bare, configs, jobs));
  for (const Cause& cause : causes) {
    if (!cause.verdict.is_bug()) continue;
    RETURN_IF_ERROR(
        tracker.Record({.id = cause.id, .cause = std::make_shared<const Cause>(cause), .hits = 0}));
  }
  return absl::OkStatus();
}

}  // namespace warpsmith::triage
