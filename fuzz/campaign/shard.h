// One of several campaigns that share out the batches of one seed.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace warpsmith::fuzz {

struct Shard {
  int64_t index = 0;
  int64_t count = 1;

  // Its batch of each round of `count`.
  int64_t Batch(int64_t round) const;
};

// As 0/4. 4/4 is the same, so that shards may count from 0 or from 1. Empty is the whole.
absl::StatusOr<Shard> ParseShard(const std::string& text);

}  // namespace warpsmith::fuzz
