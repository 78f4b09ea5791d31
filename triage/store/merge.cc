#include "triage/store/merge.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/group/ledger.h"
#include "triage/store/campaign_folder.h"
#include "triage/store/finding_folder.h"

namespace warpsmith {
namespace {

struct Part {
  std::unique_ptr<Store> store;
  CampaignState state;
  std::map<std::string, std::string> ids = {};  // From its own to those of the whole.
};

// The same for any two names of one folder.
std::optional<std::pair<dev_t, ino_t>> IdentityOf(const Path& folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

// Whatever is wrong with them shows here, before the output is changed.
absl::StatusOr<std::vector<Part>> OpenParts(const std::vector<Path>& inputs, const Path& output) {
  std::vector<Part> parts;
  std::set<std::optional<std::pair<dev_t, ino_t>>> seen;
  for (const Path& input : inputs) {
    ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(input, Store::kSnapshot));
    if (IdentityOf(input) == IdentityOf(output))
      return BadInput("-o names ", input.string(), ", which is being merged; give a new folder");
    if (!seen.insert(IdentityOf(input)).second) return BadInput(input.string(), " is given twice");
    ASSIGN_OR_RETURN(CampaignState state, store->Read());
    for (const Finding& finding : state.findings)
      RETURN_IF_ERROR(ReadFindingJson(input / finding.folder).status());
    parts.push_back({std::move(store), std::move(state)});
  }
  return parts;
}

Settings SettingsOfAll(const std::vector<Part>& parts) {
  std::map<std::string, std::set<std::string>> values;
  for (const Part& part : parts) {
    for (const auto& [name, value] : part.state.settings) values[name].insert(value);
  }
  Settings settings;
  for (const auto& [name, all] : values) settings[name] = absl::StrJoin(all, kMergedSeparator);
  settings["shard"] = "";
  settings[kMergedSetting] = Cat(parts.size());
  return settings;
}

absl::Status AdoptEntries(Part& part, Ledger& ledger) {
  ASSIGN_OR_RETURN(auto causes, part.store->ReadCauses());
  std::map<std::string, const Finding*> findings;
  for (const Finding& finding : part.state.findings) findings[finding.id] = &finding;
  std::set<std::string> with_cause;
  for (const auto& [cause, hits] : causes) with_cause.insert(cause.id);
  for (const Finding& finding : part.state.findings) {
    if (!with_cause.contains(finding.id)) causes.emplace_back(Cause{finding.id}, finding.hits);
  }
  for (const auto& [cause, hits] : causes) {
    Adoption adoption{.hits = hits, .campaign = part.store->folder()};
    if (findings.contains(cause.id)) adoption.finding = *findings.at(cause.id);
    ASSIGN_OR_RETURN(part.ids[cause.id], ledger.Adopt(cause, std::move(adoption)));
  }
  return absl::OkStatus();
}

// What each had done by each moment of the one that has the most.
absl::StatusOr<std::vector<Moment>> TimelineOfAll(const std::vector<Part>& parts) {
  const auto longest = std::ranges::max_element(
      parts, {}, [](const Part& part) { return part.state.total("milliseconds"); });
  ASSIGN_OR_RETURN(std::vector<Moment> whole, longest->store->ReadTimeline());
  for (const Part& part : parts) {
    if (&part == &*longest) continue;
    ASSIGN_OR_RETURN(const std::vector<Moment> own, part.store->ReadTimeline());
    for (Moment& moment : whole) {
      const auto later =
          std::ranges::upper_bound(own, moment.milliseconds, {}, &Moment::milliseconds);
      if (later == own.begin()) continue;
      moment.cases += later[-1].cases;
      moment.failing += later[-1].failing;
      moment.milliseconds_in_triage += later[-1].milliseconds_in_triage;
    }
  }
  return whole;
}

// A mark that the whole had before this merge stays.
absl::Status CarryMarksAndNotes(const Part& part, const std::set<std::string>& marked_before,
                                Store& whole) {
  for (const Finding& finding : part.state.findings) {
    const std::string& id = part.ids.at(finding.id);
    ASSIGN_OR_RETURN(const std::string folder, whole.FolderOf(id));
    if (folder.empty()) continue;
    RETURN_IF_ERROR(CopyNotes(part.store->folder() / finding.folder, whole.folder() / folder));
    if (finding.state == "new" || marked_before.contains(id)) continue;
    if (finding.state != "duplicate") {
      RETURN_IF_ERROR(whole.Mark(id, finding.state, finding.link));
    } else if (part.ids.contains(finding.link) && part.ids.at(finding.link) != id) {
      RETURN_IF_ERROR(whole.Mark(id, finding.state, part.ids.at(finding.link)));
    }
  }
  return absl::OkStatus();
}

// One for each seed of which some shards are given, but not all.
std::vector<std::string> WarningsOfMissingShards(const std::vector<Part>& parts) {
  std::map<std::pair<std::string, uint64_t>, std::set<std::string>> given;  // By seed and count.
  for (const Part& part : parts) {
    Settings settings = part.state.settings;
    const std::vector<std::string> shard = Split(settings["shard"], '/');
    if (shard.size() == 2)
      given[{settings["seed"], ParseUnsigned(shard[1]).value_or(0)}].insert(shard[0]);
  }
  std::vector<std::string> warnings;
  for (const auto& [whole, shards] : given) {
    if (shards.size() < whole.second)
      warnings.push_back(Cat("only ", shards.size(), " of the ", whole.second, " shards of seed ",
                             whole.first, " are given"));
  }
  return warnings;
}

absl::Status Fill(Store& whole, const Settings& settings, std::vector<Part>& parts,
                  std::vector<std::string>& warnings) {
  ASSIGN_OR_RETURN(const std::vector<Finding> earlier, whole.ReadFindings());
  std::set<std::string> marked_before;
  for (const Finding& finding : earlier) {
    if (finding.state != "new") marked_before.insert(finding.id);
  }
  Ledger ledger(whole);
  RETURN_IF_ERROR(ledger.Load({}));
  for (Part& part : parts)
    RETURN_IF_ERROR(WithContext(AdoptEntries(part, ledger), part.store->folder().string()));
  const bool one_plan = std::ranges::none_of(settings, [](const auto& setting) {
    return setting.second.find(kMergedSeparator) != std::string::npos;
  });
  for (Part& part : parts) {
    for (auto& [id, now] : part.ids) now = ledger.PresentId(now);
    ASSIGN_OR_RETURN(const int64_t shared, whole.AdoptRecords(*part.store, part.ids));
    if (shared > 0 && one_plan)
      warnings.push_back(Cat(part.store->folder().string(), " ran ", shared,
                             " batches that another ran too; they count twice"));
    RETURN_IF_ERROR(CarryMarksAndNotes(part, marked_before, whole));
  }
  ASSIGN_OR_RETURN(const std::vector<Moment> timeline, TimelineOfAll(parts));
  return whole.SaveTimeline(timeline);
}

absl::Status CheckHoldsNoCampaign(const Path& output) {
  if (!IsCampaignFolder(output)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> earlier, Store::Open(output, Store::kRead));
  ASSIGN_OR_RETURN(CampaignState before, earlier->Read());
  const bool is_empty = before.settings.empty() && before.findings.empty() && before.waiting == 0;
  if (is_empty || !before.settings[kMergedSetting].empty()) return absl::OkStatus();
  return BadInput(output.string(), " holds a campaign; give a new folder, and merge that one too");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> Merge(const std::vector<Path>& inputs,
                                               const Path& output) {
  ASSIGN_OR_RETURN(std::vector<Part> parts, OpenParts(inputs, output));
  RETURN_IF_ERROR(CheckHoldsNoCampaign(output));
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> whole, Store::Open(output, Store::kRunShard));
  const Settings settings = SettingsOfAll(parts);
  // If it is cut off, the folder is known for a merge all the same, and the next one goes on.
  RETURN_IF_ERROR(whole->SaveSettings({{kMergedSetting, settings.at(kMergedSetting)}}));
  std::vector<std::string> warnings = WarningsOfMissingShards(parts);
  RETURN_IF_ERROR(whole->Refill(settings, [&] { return Fill(*whole, settings, parts, warnings); }));
  return warnings;
}

}  // namespace warpsmith
