// All that decides which cases a campaign makes, and how each batch of them is built.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fuzz/campaign/budget.h"
#include "generators/builds.h"
#include "ir/program/features.h"
#include "routes/routes.h"

namespace warpsmith::fuzz {

struct Plan {
  uint64_t seed = 0;
  std::vector<const routes::Route*> routes;
  ir::FeatureRequest features;
  std::vector<runtime::Toolchain> toolchains;
  std::vector<ir::Arch> targets = {
      ir::Arch{}};                       // Most batches are for the first, unless it shares them.
  std::vector<std::string> pinned = {};  // Words that every build has.
  double baseline_share = 0;             // Of batches, those that are also built at -O0 and -G.
  bool shares_targets_evenly = false;
  bool roams = false;  // No GPU makes the first target cheaper, so the others get more batches.
};

struct Assignment {
  // Its route, target and level.
  Traits traits() const;

  uint64_t seed = 0;
  int64_t batch = 0;
  size_t toolchain = 0;
  std::vector<ir::Build> builds;  // The one that the batch is for, and then any baselines.
  ir::FeatureRequest features;
};

// Shares the batches out among the routes, and those of a route among the toolchains that can take
// it. Only `roams` depends on what runs them, so without it a seed gives the same cases anywhere.
class BatchSchedule {
 public:
  static absl::StatusOr<BatchSchedule> Make(const Plan& plan);

  Assignment At(int64_t batch) const;
  // The same, or the route and build of another batch of its toolchain if `budget` favours those.
  Assignment At(int64_t batch, const Budget& budget) const;

 private:
  // One toolchain on one route, and for one target if they are shared evenly.
  struct Lane {
    size_t toolchain;
    ir::Build plain;
    generators::BuildSchedule schedule;
  };

  // The error says what the toolchain lacks for the first of `targets`.
  absl::StatusOr<Lane> MakeLane(const routes::Route& route, size_t toolchain,
                                std::vector<ir::Arch> targets, uint64_t seed) const;

  Plan plan_;
  std::vector<std::vector<Lane>> lanes_;  // For each route.
};

// One of several campaigns that share out the batches of one seed.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;

  // Its batch of each round of `count`.
  int64_t Batch(int64_t round) const;
};

// As 0/4. 4/4 is the same, so that shards may count from 0 or from 1. Empty is the whole.
absl::StatusOr<Shard> ParseShard(const std::string& text);

}  // namespace warpsmith::fuzz
