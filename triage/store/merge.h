// Joins campaigns, or the shards of one, into a folder in which each bug has one entry.
#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace warpsmith::triage {

// The setting that says how many campaigns a folder was merged from, and nothing has run in it
// since.
inline constexpr const char* kMergedSetting = "merged";
// Between the values of a setting on which they differ.
inline constexpr const char* kMergedSeparator = " + ";

// The inputs stay as they are. An earlier merge in `output` is brought up to date: its totals and
// queue are replaced, and its findings stay, with their ids, marks and notes. Gives warnings.
absl::StatusOr<std::vector<std::string>> Merge(const std::vector<Path>& inputs, const Path& output);

}  // namespace warpsmith::triage
