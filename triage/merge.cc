#include "triage/merge.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "triage/ledger.h"

namespace warpsmith {
namespace {

struct Part {
  std::unique_ptr<Store> store;
  CampaignState state;
  std::map<std::string, std::string> ids = {};  // From its own to those of the whole.
};

absl::StatusOr<std::vector<Part>> OpenParts(const std::vector<Path>& inputs, const Path& output) {
  std::vector<Part> parts;
  for (const Path& input : inputs) {
    const auto is_it = [&](const Path& other) {
      std::error_code ignored;
      return std::filesystem::equivalent(input, other, ignored);
    };
    if (is_it(output))
      return BadInput("-o names ", input.string(), ", which is being merged; give a new folder");
    if (std::ranges::count_if(inputs, is_it) > 1)
      return BadInput(input.string(), " is given twice");
    ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(input, Store::kSnapshot));
    ASSIGN_OR_RETURN(CampaignState state, store->Read());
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
  const std::vector<Finding>& findings = part.state.findings;
  for (const Finding& finding : findings) {
    if (std::ranges::none_of(causes, [&](const auto& one) { return one.first.id == finding.id; }))
      causes.emplace_back(Cause{finding.id}, finding.hits);
  }
  for (const auto& [cause, hits] : causes) {
    Adoption adoption{.hits = hits, .campaign = part.store->folder()};
    if (const auto finding = std::ranges::find(findings, cause.id, &Finding::id);
        finding != findings.end())
      adoption.finding = *finding;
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

// `ids` may be without those that lead to the same entry as before.
absl::Status CarryMarks(const std::vector<Finding>& findings,
                        const std::map<std::string, std::string>& ids, Store& whole) {
  const auto find = [&](const std::string& id) {
    return whole.Find(ids.contains(id) ? ids.at(id) : id).value_or(Finding{}).id;
  };
  for (const Finding& finding : findings) {
    if (finding.state == "new") continue;
    const std::string id = find(finding.id);
    const std::string link = finding.state == "duplicate" ? find(finding.link) : finding.link;
    if (finding.state != "duplicate" || (link != id && !link.empty()))
      RETURN_IF_ERROR(whole.Mark(id, finding.state, link));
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

absl::StatusOr<std::vector<std::string>> Fill(Store& whole, std::vector<Part>& parts,
                                              const std::vector<Finding>& marked_before) {
  const Settings settings = SettingsOfAll(parts);
  RETURN_IF_ERROR(whole.SaveSettings(settings));
  Ledger ledger(whole);
  for (Part& part : parts)
    RETURN_IF_ERROR(WithContext(AdoptEntries(part, ledger), part.store->folder().string()));
  const bool one_plan = std::ranges::none_of(settings, [](const auto& setting) {
    return setting.second.find(kMergedSeparator) != std::string::npos;
  });
  std::vector<std::string> warnings = WarningsOfMissingShards(parts);
  for (Part& part : parts) {
    for (auto& [id, now] : part.ids) now = ledger.PresentId(now);
    ASSIGN_OR_RETURN(const int64_t shared, whole.AdoptRecords(*part.store, part.ids));
    if (shared > 0 && one_plan)
      warnings.push_back(Cat(part.store->folder().string(), " ran ", shared,
                             " batches that another ran too; they count twice"));
    RETURN_IF_ERROR(CarryMarks(part.state.findings, part.ids, whole));
  }
  RETURN_IF_ERROR(CarryMarks(marked_before, {}, whole));
  ASSIGN_OR_RETURN(const std::vector<Moment> timeline, TimelineOfAll(parts));
  RETURN_IF_ERROR(whole.SaveTimeline(timeline));
  return warnings;
}

// The database goes last, as it has the marks that a merge which was cut off would need again.
absl::Status MoveInto(const Path& draft, const Path& output) {
  std::error_code error;
  for (const char* group : kDossierGroups) {
    std::filesystem::remove_all(output / group, error);
    if (!error && std::filesystem::exists(draft / group, error))
      std::filesystem::rename(draft / group, output / group, error);
    if (error) break;
  }
  if (!error) std::filesystem::rename(draft / "campaign.db", output / "campaign.db", error);
  return error ? absl::UnavailableError(
                     Cat("cannot write in ", output.string(), ": ", error.message()))
               : absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> Merge(const std::vector<Path>& inputs,
                                               const Path& output) {
  ASSIGN_OR_RETURN(std::vector<Part> parts, OpenParts(inputs, output));
  CampaignState before;
  if (const absl::StatusOr<std::unique_ptr<Store>> earlier = Store::Open(output, Store::kRead);
      earlier.ok()) {
    ASSIGN_OR_RETURN(before, (*earlier)->Read());
  }
  if ((!before.settings.empty() || !before.findings.empty()) &&
      before.settings[kMergedSetting].empty())
    return BadInput(output.string(),
                    " holds a campaign; give a new folder, and merge that one too");
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> locked, Store::Open(output, Store::kRunShard));
  ASSIGN_OR_RETURN(const TemporaryFolder draft, TemporaryFolder::Make(output));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> whole, Store::Open(draft.path(), Store::kRunShard));
  ASSIGN_OR_RETURN(std::vector<std::string> warnings, Fill(*whole, parts, before.findings));
  whole.reset();
  RETURN_IF_ERROR(MoveInto(draft.path(), output));
  return warnings;
}

}  // namespace warpsmith
