// The causes of bugs that were found before.
#pragma once

#include <span>
#include <vector>

#include "triage/regression/entry.h"
#include "triage/store/store.h"

namespace warpsmith::triage {

// Of a campaign's folder, less those marked fixed, or of a corpus. An entry that holds no cause is
// studied afresh, and counts only if it fails with one of `configs`.
absl::StatusOr<std::vector<Cause>> ReadKnown(const Path& folder,
                                             std::span<const Configuration> configs, int jobs);

// What the entries of a corpus say of their own causes. It builds nothing, and gives no patterns.
std::vector<Cause> ReadNames(const Path& corpus, std::span<const Configuration> configs);
// Writes into the entry what ReadNames reads.
void NoteCause(const Cause& cause, CorpusEntry& entry);

// Gives a cause to each finding that has none, as those of a sweep or of a rebuilt folder do.
absl::Status StudyFindingsWithNoCause(Store& store, std::span<const Configuration> configs,
                                      int jobs);

}  // namespace warpsmith::triage
