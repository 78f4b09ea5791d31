#include "triage/store/merge.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/store/bug_tracker.h"
#include "triage/store/campaign_folder.h"
#include "triage/store/finding_folder.h"

namespace warpsmith::triage {
namespace {

struct Part {
  std::unique_ptr<Store> store;
  CampaignState state;
  std::map<std::string, std::string> ids = {};  // From its own, former ones too, to the whole's.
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

// Adds to the whole each record of the parts that it lacks.
class EvidenceUnion {
 public:
  explicit EvidenceUnion(EvidenceLog& whole) : whole_(whole) {}

  absl::Status Begin() {
    ASSIGN_OR_RETURN(records_, whole_.Read());
    for (const Evidence& record : records_) {
      earlier_.emplace(FingerprintOf(record), record.id);
      if (record.cause) causes_.emplace(record.id, record.cause);
    }
    return absl::OkStatus();
  }

  // Fills in the part's ids.
  absl::Status Add(Part& part) {
    ASSIGN_OR_RETURN(std::vector<Evidence> records, part.store->evidence().Read());
    for (const Evidence& record : records) {
      if (record.cause && !part.ids.contains(record.id)) part.ids[record.id] = FreeId(record);
    }
    const auto ours = [&](const std::string& id) {
      return id.empty() ? id : part.ids.try_emplace(id, id).first->second;
    };
    for (Evidence& record : records) {
      record.copy_of = FingerprintOf(record);
      record.id = ours(record.id);
      record.audit_of = ours(record.audit_of);
      if (!record.former_id.empty()) part.ids.emplace(record.former_id, record.id);
      hits_[record.id] += record.hits;
      if (!record.audit_of.empty()) --hits_[record.audit_of];
      if (!earlier_.extract(record.copy_of)) RETURN_IF_ERROR(Append(std::move(record)));
    }
    return absl::OkStatus();
  }

  // A group that the parts have gets their hits and no others, as the totals do. That takes a
  // correction only if an earlier merge brought what no part has any more.
  absl::Status CorrectHits(const Grouping& groups) {
    std::map<std::string, int64_t> hits;
    for (const auto& [id, count] : hits_) {
      if (const BugGroup* group = groups.Find(id)) hits[group->id()] += count;
    }
    for (const auto& [id, count] : hits) {
      if (const int64_t lacking = count - groups.Find(id)->hits; lacking != 0)
        RETURN_IF_ERROR(Append({.id = id, .hits = lacking}));
    }
    return absl::OkStatus();
  }

  const std::vector<Evidence>& records() const { return records_; }

 private:
  // Release 1.0.0 could give two bugs one id.
  std::string FreeId(const Evidence& first) {
    const auto [namesake, is_free] = causes_.emplace(first.id, first.cause);
    return is_free || AreOneBug(*namesake->second, *first.cause) ? first.id
                                                                 : IdOf(PrintCause(*first.cause));
  }

  absl::Status Append(Evidence record) {
    return whole_.Append(records_.emplace_back(std::move(record)));
  }

  EvidenceLog& whole_;
  std::vector<Evidence> records_;
  std::map<std::string, std::shared_ptr<const Cause>> causes_;  // The first of each id.
  // By fingerprint, the ids of the whole's records that no record of a part has matched yet.
  std::multimap<int64_t, std::string> earlier_;
  std::map<std::string, int64_t> hits_;  // Of the parts, by the whole's ids.
};

// A part's finding, and the folder that it is in.
using Source = std::pair<Finding, Path>;

// Gives the whole's finding the best example that the parts have, and their notes.
absl::Status CopyFiles(const BugGroup& group, const std::vector<Source>& sources, Store& whole) {
  FindingTable& findings = whole.findings();
  auto [best, from] = *std::ranges::min_element(sources, IsBetterExample, &Source::first);
  Rename(best, group.id());
  ASSIGN_OR_RETURN(const std::optional<Finding> old, findings.Get(best.id));
  // The example of an earlier merge gives way to its equal, which may have been bisected since.
  if (!old || !IsBetterExample(*old, best) || !Exists(whole.folder() / old->folder)) {
    ASSIGN_OR_RETURN(const Files files, ReadExample(from, best.id));
    RETURN_IF_ERROR(findings.PutExample(best, files));
  }
  ASSIGN_OR_RETURN(const std::optional<Finding> now, findings.Get(best.id));
  int64_t first_seen = old.value_or(best).first_milliseconds;
  for (const auto& [finding, folder] : sources) {
    first_seen = std::min(first_seen, finding.first_milliseconds);
    if (finding.from_cpp) RETURN_IF_ERROR(findings.PutCppCase(best.id, ReadCppCase(folder)));
    RETURN_IF_ERROR(CopyNotes(folder, whole.folder() / now.value_or(best).folder));
  }
  for (const auto& [finding, folder] : sources)
    RETURN_IF_ERROR(findings.SetKnownAs(best.id, finding.known_as));
  return findings.SetFirstSeen(best.id, first_seen);
}

// A mark that the whole had before this merge stays. Among the parts, the last one counts.
absl::Status CopyMarks(const std::vector<Part>& parts, FindingTable& whole,
                       std::vector<std::string>& warnings) {
  ASSIGN_OR_RETURN(const std::vector<Finding> earlier, whole.Read());
  std::set<std::string> marked;
  std::map<std::string, std::string> copied;  // By id.
  for (const Finding& finding : earlier) {
    if (finding.state != FindingState::kNew) marked.insert(finding.id);
  }
  for (const Part& part : parts) {
    for (const Finding& finding : part.state.findings) {
      const std::string& id = part.ids.at(finding.id);
      if (finding.state == FindingState::kNew || marked.contains(id)) continue;
      std::string link = finding.link;
      if (finding.state == FindingState::kDuplicate) {
        if (!part.ids.contains(link) || part.ids.at(link) == id) continue;
        link = part.ids.at(link);
      }
      const std::string mark = Cat(Name(finding.state), link.empty() ? "" : " ", link);
      if (const std::string old = std::exchange(copied[id], mark); !old.empty() && old != mark)
        warnings.push_back(
            Cat(part.store->folder().string(), " replaces the mark '", old, "' of ", id));
      RETURN_IF_ERROR(whole.Mark(id, finding.state, link));
    }
  }
  return absl::OkStatus();
}

// Entries with different marks stay apart, and so does one that its mark kept apart in its own
// part.
void KeepMarksApart(const std::vector<Part>& parts, Grouping& groups) {
  std::map<std::string, std::pair<FindingState, std::string>> first_marks;  // By group.
  std::set<std::string> apart;
  for (const Part& part : parts) {
    std::map<std::string, int> entries;
    for (const Finding& finding : part.state.findings)
      ++entries[groups.Find(part.ids.at(finding.id))->id()];
    for (const Finding& finding : part.state.findings) {
      if (finding.state == FindingState::kNew) continue;
      const std::string& id = part.ids.at(finding.id);
      const std::string& group = groups.Find(id)->id();
      // Each part has its own id for what an entry duplicates.
      const bool links = finding.state != FindingState::kDuplicate;
      const std::pair mark(finding.state, links ? finding.link : "");
      const bool differs = first_marks.emplace(group, mark).first->second != mark;
      if (differs || (entries[group] > 1 && id != group)) apart.insert(id);
    }
  }
  for (const std::string& id : apart) groups.KeepApart(id);
}

absl::Status MergeFindings(std::vector<Part>& parts, Store& whole) {
  EvidenceUnion evidence(whole.evidence());
  RETURN_IF_ERROR(evidence.Begin());
  ASSIGN_OR_RETURN(const std::vector<Finding> earlier, whole.findings().Read());
  std::set<std::string> listed;
  for (const Finding& finding : earlier) listed.insert(finding.id);
  for (Part& part : parts) {
    RETURN_IF_ERROR(evidence.Add(part));
    for (const Finding& finding : part.state.findings) {
      if (!part.ids.contains(finding.id))
        return BadInput(part.store->folder().string(), " has no evidence for ", finding.id);
      listed.insert(part.ids.at(finding.id));
    }
  }
  Grouping groups(evidence.records(), listed);
  KeepMarksApart(parts, groups);
  for (const Finding& finding : earlier) {
    if (groups.Find(finding.id)->id() != finding.id && whole.findings().IsTouched(finding.id))
      groups.KeepApart(finding.id);
  }
  RETURN_IF_ERROR(evidence.CorrectHits(groups));
  std::map<std::string, std::vector<Source>> sources;
  for (Part& part : parts) {
    for (auto& [own, id] : part.ids) {
      if (const BugGroup* group = groups.Find(id)) id = group->id();
    }
    for (const Finding& finding : part.state.findings)
      sources[part.ids.at(finding.id)].emplace_back(finding, part.store->folder() / finding.folder);
  }
  for (const auto& [id, of_one] : sources)
    RETURN_IF_ERROR(CopyFiles(*groups.Find(id), of_one, whole));
  return absl::OkStatus();
}

// What each had done by each moment of the one that has the most.
absl::StatusOr<std::vector<Moment>> TimelineOfAll(const std::vector<Part>& parts) {
  const auto longest = std::ranges::max_element(
      parts, {}, [](const Part& part) { return part.state.total("milliseconds"); });
  ASSIGN_OR_RETURN(std::vector<Moment> whole, longest->store->progress().ReadTimeline());
  for (const Part& part : parts) {
    if (&part == &*longest) continue;
    ASSIGN_OR_RETURN(const std::vector<Moment> own, part.store->progress().ReadTimeline());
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

// Of what earlier parts brought, only the evidence and the findings stay.
absl::Status Fill(Store& whole, const Settings& settings, std::vector<Part>& parts,
                  std::vector<std::string>& warnings) {
  RETURN_IF_ERROR(whole.queue().Clear());
  RETURN_IF_ERROR(whole.progress().Clear());
  RETURN_IF_ERROR(MergeFindings(parts, whole));
  RETURN_IF_ERROR(CopyMarks(parts, whole.findings(), warnings));
  // It sets the hits and the former ids.
  RETURN_IF_ERROR(BugTracker(whole).Load({}));
  const bool one_plan = std::ranges::none_of(settings, [](const auto& setting) {
    return setting.second.find(kMergedSeparator) != std::string::npos;
  });
  for (const Part& part : parts) {
    RETURN_IF_ERROR(whole.queue().Adopt(part.store->queue(), part.ids));
    ASSIGN_OR_RETURN(const int64_t shared, whole.progress().Adopt(part.store->progress()));
    if (shared > 0 && one_plan)
      warnings.push_back(Cat(part.store->folder().string(), " ran ", shared,
                             " batches that another ran too; they count twice"));
  }
  ASSIGN_OR_RETURN(const std::vector<Moment> timeline, TimelineOfAll(parts));
  for (const Moment& moment : timeline) RETURN_IF_ERROR(whole.progress().AddMoment(moment));
  return whole.progress().SaveSettings(settings);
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
  RETURN_IF_ERROR(whole->progress().SaveSettings({{kMergedSetting, settings.at(kMergedSetting)}}));
  std::vector<std::string> warnings = WarningsOfMissingShards(parts);
  RETURN_IF_ERROR(whole->Transaction([&] { return Fill(*whole, settings, parts, warnings); }));
  return warnings;
}

}  // namespace warpsmith::triage
