// The tables of campaign.db. docs/formats.md describes them.
#pragma once

#include "triage/store/database.h"

namespace warpsmith {

inline constexpr int kCampaignVersion = 5;

// Brings a database of any earlier version, or an empty one, up to date.
absl::Status Migrate(Database& database);

}  // namespace warpsmith
