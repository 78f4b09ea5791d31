// A bundle: cases that one machine has compiled, for another to run. docs/formats.md describes it.
#pragma once

#include <string>
#include <vector>

#include "fuzz/campaign/batch.h"
#include "support/files.h"

namespace warpsmith::fuzz {

inline constexpr int kBundleVersion = 1;

struct BundledBatch {
  int64_t number = 0;
  std::string toolchain;
  triage::Totals totals;
  std::vector<triage::Failure> failures;  // That showed with no GPU.
  std::vector<BuiltModule> modules;
};

// A bundle has the same settings as a campaign.
absl::Status WriteBundleSettings(const Path& bundle, const triage::Settings& settings);
absl::StatusOr<triage::Settings> ReadBundleSettings(const Path& bundle);

Path BatchFile(const Path& bundle, int64_t number);
std::vector<Path> BatchFiles(const Path& bundle);
// Fails if something other than a whole batch has the name of one of the first `count`.
absl::Status CheckBatchFiles(const Path& bundle, int64_t count);
absl::Status WriteBatch(const Path& bundle, const BundledBatch& batch);
absl::StatusOr<BundledBatch> ReadBatch(const Path& file);

}  // namespace warpsmith::fuzz
