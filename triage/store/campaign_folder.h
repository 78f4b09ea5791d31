// What a folder holds, looked at before anything in it is changed.
#pragma once

#include <optional>

#include "triage/store/database/database.h"

namespace warpsmith::triage {

inline constexpr const char* kDatabaseName = "campaign.db";

// Whether it has a backup or a finding, from which a database can be rebuilt.
bool CanBeRebuilt(const Path& folder);
// With or without its database.
bool IsCampaignFolder(const Path& folder);
// Fails if a person's file has the name of one of a campaign's folders.
absl::Status CheckLayout(const Path& folder);

struct FoundDatabase {
  enum Health : uint8_t { kSound, kBlank, kDamaged };

  Health health = kBlank;  // Also if there is none.
  std::optional<Database> database = {};
  int64_t version = 0;
};

// Fails if the database is of a later release, or if it or one of SQLite's files beside it may be a
// person's.
absl::StatusOr<FoundDatabase> FindDatabase(const Path& folder, bool only_reads = false);
// Renames it to campaign.db.damaged, or the first free name after that.
absl::Status SetDatabaseAside(const Path& folder);

}  // namespace warpsmith::triage
