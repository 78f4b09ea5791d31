// From the flags of a campaign to all that it runs with.
#pragma once

#include <atomic>
#include <memory>
#include <set>

#include "fuzz/campaign/campaign.h"
#include "fuzz/cli/commands/commands.h"

namespace warpsmith::fuzz {

class CampaignSetup {
 public:
  explicit CampaignSetup(FuzzOptions options) : options_(std::move(options)) {}

  // Finds the compilers and the GPUs, and studies the known bugs. It writes nothing, so bad flags
  // leave no folder behind.
  absl::Status Open(const ToolsetOptions& toolset_options, const std::atomic<bool>& stop);
  // Holds the flags against the `stored` settings of earlier runs. The result points into this.
  absl::StatusOr<Campaign::Options> Prepare(const triage::Settings& stored);

  const Toolset& toolset() const { return toolset_; }
  // Those that the flags give, and after Prepare all that there are to store.
  const triage::Settings& settings() const { return settings_; }

 private:
  FuzzOptions options_;
  Toolset toolset_;
  Toolset others_;  // The other toolchains show which versions have a bug.
  triage::Settings settings_;
  triage::Triage::Options triage_;
  std::vector<std::string> seeds_;
  std::unique_ptr<Guide> guide_;
};

// One for each reason why the machine code of some target of the toolset is not run.
std::set<std::string> NoticesOfUnrunTargets(const Toolset& toolset);

// The user's ./seeds, or else the corpus beside the binary, in a checkout or an installation.
Path UsualCorpus(const Path& binary);
// Those of the corpus beside the binary, for findings to be named by.
std::vector<triage::Cause> ShippedBugs(const Path& binary,
                                       std::span<const triage::Configuration> configs);

}  // namespace warpsmith::fuzz
