#include "fuzz/campaign/shard.h"

#include "support/bits.h"
#include "support/random.h"
#include "support/text.h"

namespace warpsmith::fuzz {

int64_t Shard::Batch(int64_t round) const {
  // Routes and builds go by the batch's number, so a fixed place would get the same ones each time.
  return (round * count) + ((index + Random(round).Below(count)) % count);
}

absl::StatusOr<Shard> ParseShard(const std::string& text) {
  constexpr uint64_t kMostShards = 100'000;
  if (text.empty()) return Shard{};
  const std::vector<std::string> parts = Split(text, '/');
  const uint64_t index = ParseUnsigned(parts[0]).value_or(UINT64_MAX);
  const uint64_t count = parts.size() == 2 ? ParseUnsigned(parts[1]).value_or(0) : 0;
  if (count == 0 || count > kMostShards || index > count)
    return BadInput("--shard: write it as I/N, with N up to ", kMostShards,
                    " and I from 0 to N-1, not ", Quoted(text));
  return Shard{static_cast<int64_t>(index % count), static_cast<int64_t>(count)};
}

}  // namespace warpsmith::fuzz
