// The findings as users see them: each group's example and its folder, and what a person has said
// of it. Their hits and former ids are copied from the groups, so that a reader need not regroup.
#pragma once

#include <map>
#include <optional>

#include "triage/group/grouping.h"
#include "triage/store/database/storage.h"
#include "triage/store/finding_details.h"

namespace warpsmith::triage {

class FindingTable {
 public:
  explicit FindingTable(Storage& storage) : storage_(storage) {}

  // Ranked.
  absl::StatusOr<std::vector<Finding>> Read();
  // The one with that very id.
  absl::StatusOr<std::optional<Finding>> Get(const std::string& id);
  // By its id or a former one, or a start of either that no other has.
  absl::StatusOr<Finding> Find(const std::string& id);
  // Each with the id that it leads to.
  absl::StatusOr<std::map<std::string, std::string>> ReadFormerIds();

  absl::Status Mark(const std::string& id, FindingState state, const std::string& link);
  absl::Status SaveVersions(const Finding& finding, const std::vector<VersionResult>& versions);

  // `details` are those that were read, with what the GPU said. A finding that has become a dispute
  // moves to the folder of those.
  absl::Status SaveConfirmation(const FindingDetails& details);

  // The rest are for use within a transaction.
  // What a person has said of the finding, and its hits, stay.
  absl::Status PutExample(Finding finding, const Files& files);
  // Unless it has one.
  absl::Status PutCppCase(const std::string& id, const Files& files);
  absl::Status SetFirstSeen(const std::string& id, int64_t milliseconds);
  // Whether a person has marked it or touched its folder, or that cannot be told.
  bool IsTouched(const std::string& id);
  absl::Status CopyHits(const BugGroup& group);
  absl::Status SetKnownAs(const std::string& id, const std::string& name);
  // Lets the former id lead to `id`, and takes away its finding.
  absl::Status Redirect(const std::string& former, const std::string& id);
  absl::Status Unredirect(const std::string& id);
  // Takes in the folders of findings that the database lacks.
  absl::Status Recover();

 private:
  absl::StatusOr<std::vector<Finding>> Select(const std::string& which,
                                              const Database::Parameters& parameters);
  absl::Status AddSources(std::span<Finding> findings);
  absl::Status PutRow(const Finding& finding);
  absl::Status RecoverFolder(const std::string& folder);

  Storage& storage_;
};

}  // namespace warpsmith::triage
