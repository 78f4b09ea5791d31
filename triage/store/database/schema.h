// The tables of campaign.db. docs/formats.md describes them.
#pragma once

#include "triage/store/database/database.h"

namespace warpsmith::triage {

inline constexpr int kCampaignVersion = 5;
inline constexpr int kOldestCampaignVersion = 4;  // That a release wrote.

// Brings a database of an earlier release, or an empty one, up to date.
absl::Status Migrate(Database& database);

}  // namespace warpsmith::triage
