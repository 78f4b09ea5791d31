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

// Adds to the whole each record of the parts that it lacks, and has grouping do the rest.
class EvidenceUnion {
 public:
  explicit EvidenceUnion(BugTracker& whole) : whole_(whole), groups_(whole.grouping()) {}

  absl::Status Begin(EvidenceLog& earlier) {
    ASSIGN_OR_RETURN(const std::vector<Evidence> records, earlier.Read());
    for (const Evidence& record : records) earlier_.emplace(FingerprintOf(record), record.id);
    return whole_.Load({});
  }

  // Fills in the part's ids.
  absl::Status Add(Part& part) {
    ASSIGN_OR_RETURN(const auto former_ids, part.store->findings().ReadFormerIds());
    const auto present = [&](const std::string& id) {
      return former_ids.contains(id) ? former_ids.at(id) : id;
    };
    const auto ours = [&](const std::string& id) {
      const auto found = part.ids.find(present(id));
      return found == part.ids.end() ? "" : groups_.Find(found->second)->id();
    };
    ASSIGN_OR_RETURN(std::vector<Evidence> records, part.store->evidence().Read());
    // A group goes where its first cause does, and what has no cause follows.
    std::ranges::sort(records, {},
                      [](const Evidence& one) { return std::pair(!one.cause, one.number); });
    for (Evidence& record : records) {
      record.copy_of = FingerprintOf(record);
      record.id = present(record.id);
      record.audit_of = ours(record.audit_of);
      for (const std::string& id : std::exchange(record.spared, {})) record.spared.insert(ours(id));
      RETURN_IF_ERROR(Copy(std::move(record), part.ids));
    }
    for (const auto& [former, now] : former_ids) {
      if (part.ids.contains(now)) part.ids.emplace(former, part.ids.at(now));
    }
    return absl::OkStatus();
  }

  absl::Status Finish(std::vector<Part>& parts) {
    for (Part& part : parts) {
      for (auto& [own, id] : part.ids) {
        id = groups_.Find(id)->id();
        if (groups_.Find(own) == nullptr)
          RETURN_IF_ERROR(whole_.Record({.id = id, .hits = 0, .former_id = own}));
      }
    }
    // A group that the parts have gets their hits and no others, as the totals do. That takes a
    // correction only if an earlier merge brought what no part has any more.
    std::map<std::string, int64_t> hits;
    for (const auto& [id, count] : hits_) hits[groups_.Find(id)->id()] += count;
    for (const auto& [id, count] : hits) {
      if (const int64_t lacking = count - groups_.Find(id)->hits; lacking != 0)
        RETURN_IF_ERROR(whole_.Record({.id = id, .hits = lacking}));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Copy(Evidence record, std::map<std::string, std::string>& ids) {
    const std::string own = record.id;
    const bool is_first = !ids.contains(own);
    const auto copied = earlier_.extract(record.copy_of);
    record.is_bound = record.is_bound && !is_first;
    record.former_id.clear();
    const bool is_free = record.cause && !record.is_bound;
    if (copied && (is_free || is_first)) {
      record.id = copied.mapped();
    } else if (const BugGroup* like = is_free ? groups_.Like(record.cause) : nullptr) {
      record.id = like->id();
    } else if (!is_first) {
      record.id = ids.at(own);
    } else if (const BugGroup* namesake = groups_.Find(own);
               is_free && namesake != nullptr && namesake->is_studied()) {
      record.id = groups_.FreeId(*record.cause);
    }
    ids.emplace(own, record.id);
    hits_[record.id] += record.hits;
    if (!record.audit_of.empty()) --hits_[record.audit_of];
    return copied ? absl::OkStatus() : whole_.Record(std::move(record));
  }

  BugTracker& whole_;
  const Grouping& groups_;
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
  RETURN_IF_ERROR(findings.SetFirstSeen(best.id, first_seen));
  for (const std::string& former : group.former_ids)
    RETURN_IF_ERROR(findings.Redirect(former, best.id));
  return findings.CopyHits(group);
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

absl::Status MergeFindings(std::vector<Part>& parts, Store& whole) {
  BugTracker tracker(whole);
  EvidenceUnion evidence(tracker);
  RETURN_IF_ERROR(evidence.Begin(whole.evidence()));
  for (Part& part : parts) RETURN_IF_ERROR(evidence.Add(part));
  RETURN_IF_ERROR(evidence.Finish(parts));
  std::map<std::string, std::vector<Source>> sources;
  for (const Part& part : parts) {
    for (const Finding& finding : part.state.findings) {
      if (!part.ids.contains(finding.id))
        return BadInput(part.store->folder().string(), " has no evidence for ", finding.id);
      sources[part.ids.at(finding.id)].emplace_back(finding, part.store->folder() / finding.folder);
    }
  }
  for (const auto& [id, of_one] : sources)
    RETURN_IF_ERROR(CopyFiles(*tracker.grouping().Find(id), of_one, whole));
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
