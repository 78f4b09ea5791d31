// From the flags of a campaign to all that it runs with.
#pragma once

#include <atomic>
#include <memory>

#include "fuzz/campaign/campaign.h"
#include "fuzz/cli/commands/commands.h"

namespace warpsmith::fuzz {

class CampaignSetup {
 public:
  // Finds the compilers and the GPUs, and studies the known bugs. It writes nothing, so bad flags
  // leave no folder behind.
  static absl::StatusOr<std::unique_ptr<CampaignSetup>> Open(const FuzzOptions& options,
                                                             const ToolsetOptions& toolset_options,
                                                             const std::atomic<bool>& stop);

  const Toolset& toolset() const { return toolset_; }
  const Shard& shard() const { return shard_; }

  // Holds the flags against the settings that the store has, and saves them. The result needs this.
  absl::StatusOr<Campaign::Options> Prepare(triage::Store& store);

 private:
  CampaignSetup(FuzzOptions options, Toolset toolset)
      : options_(std::move(options)),
        toolset_(std::move(toolset)),
        others_{toolset_.options, toolset_.arch} {}

  FuzzOptions options_;
  Toolset toolset_;
  Toolset others_;  // The other toolchains show which versions have a bug.
  Shard shard_;
  triage::Settings given_;
  triage::Triage::Options triage_;
  std::vector<std::string> seeds_;
  std::unique_ptr<Guide> guide_;
};

// The user's ./seeds, or else the corpus beside the binary, in a checkout or an installation.
Path UsualCorpus(const Path& binary);

}  // namespace warpsmith::fuzz
