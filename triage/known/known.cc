#include "triage/known/known.h"

#include <algorithm>

#include "ir/ws/ws_format.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/regression/entry.h"
#include "triage/store/campaign_folder.h"

namespace warpsmith {
namespace {

struct Example {
  std::string id;
  std::string title;
  Path file;
  int64_t hits = 0;
};

// One for each. It has no patterns if the example no longer fails.
absl::StatusOr<std::vector<Cause>> StudyAll(const std::vector<Example>& examples,
                                            std::span<const Configuration> configs, int jobs) {
  std::vector<Cause> causes(examples.size());
  RETURN_IF_ERROR(ParallelFor(examples.size(), jobs, [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(examples[i].file));
    const absl::StatusOr<Case> test = ParseCase(text);
    RETURN_IF_ERROR(WithContext(test.status(), examples[i].file.string()));
    for (const Configuration& config : configs) {
      if (!config.toolchain.Supports(test->build).ok()) continue;
      ASSIGN_OR_RETURN(const Verdict verdict, ExamineCase(config.testbed, *test));
      if (!verdict.is_bug()) continue;
      ASSIGN_OR_RETURN(const Study study,
                       StudyFailure(config.testbed, configs, {*test, verdict}, {}));
      causes[i] = study.cause;
      break;
    }
    causes[i].id = examples[i].id.empty() ? IdOf(causes[i]) : examples[i].id;
    causes[i].title = examples[i].title;
    return absl::OkStatus();
  }));
  return causes;
}

absl::StatusOr<std::vector<Example>> FindingsWithNoCause(Store& store) {
  ASSIGN_OR_RETURN(const auto causes, store.ReadCauses());
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store.ReadFindings());
  std::vector<Example> examples;
  for (const Finding& finding : findings) {
    if (std::ranges::none_of(causes, [&](const auto& one) { return one.first.id == finding.id; }))
      examples.push_back(
          {finding.id, finding.title, store.folder() / finding.folder / "case.ws", finding.hits});
  }
  return examples;
}

absl::StatusOr<std::vector<Cause>> ReadCampaign(const Path& folder,
                                                std::span<const Configuration> configs, int jobs) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(folder, Store::kRead));
  ASSIGN_OR_RETURN(const std::vector<Example> old, FindingsWithNoCause(*store));
  ASSIGN_OR_RETURN(std::vector<Cause> causes, StudyAll(old, configs, jobs));
  ASSIGN_OR_RETURN(const auto stored, store->ReadCauses());
  for (const auto& [cause, hits] : stored) causes.push_back(cause);
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store->ReadFindings());
  for (const Finding& finding : findings) {
    if (finding.state == "fixed")
      std::erase_if(causes, [&](const Cause& cause) { return cause.id == finding.id; });
  }
  return causes;
}

absl::StatusOr<std::vector<Cause>> ReadCorpus(const Path& folder,
                                              std::span<const Configuration> configs, int jobs) {
  ASSIGN_OR_RETURN(const std::vector<CorpusEntry> entries, ReadEntries(folder));
  std::vector<Example> examples;
  for (const CorpusEntry& entry : entries) {
    if (entry.file.extension() == ".ws") examples.push_back({entry.id, entry.title, entry.file});
  }
  return StudyAll(examples, configs, jobs);
}

}  // namespace

absl::StatusOr<std::vector<Cause>> ReadKnown(const Path& folder,
                                             std::span<const Configuration> configs, int jobs) {
  absl::StatusOr<std::vector<Cause>> causes =
      (IsCampaignFolder(folder) ? ReadCampaign : ReadCorpus)(folder, configs, jobs);
  RETURN_IF_ERROR(WithContext(causes.status(), "--known takes a campaign's folder or a corpus"));
  std::erase_if(*causes, [](const Cause& cause) {
    return cause.patterns.empty() || !NamesABug(cause.verdict);
  });
  for (Cause& cause : *causes) {
    if (cause.origin.empty()) cause.origin = folder.string();
  }
  return causes;
}

absl::Status StudyOldFindings(Store& store, std::span<const Configuration> configs, int jobs) {
  ASSIGN_OR_RETURN(const std::vector<Example> old, FindingsWithNoCause(store));
  ASSIGN_OR_RETURN(const std::vector<Cause> causes, StudyAll(old, configs, jobs));
  for (size_t i = 0; i < old.size(); ++i) RETURN_IF_ERROR(store.SaveCause(causes[i], old[i].hits));
  return absl::OkStatus();
}

}  // namespace warpsmith
