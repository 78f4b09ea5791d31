// Fetches NVIDIA's own packages into the user cache.
#pragma once

#include "runtime/toolchain/toolchain.h"

namespace warpsmith {

enum class Fetcher : uint8_t { kPip, kMicromamba };

// Whether `version` is one that FetchToolchain takes: "newest", or from 12.4 on, as 13.2
// or 13.2.51.
absl::Status CheckFetchable(const std::string& version);

// The toolchain appears in the cache whole or not at all.
absl::StatusOr<Toolchain> FetchToolchain(const std::string& version, Fetcher fetcher);

// Takes cute-4.6.2, cute-4.6.2-cu13 or cute-newest, and gives its folder in the cache.
absl::StatusOr<Path> FetchDsl(const std::string& name);

}  // namespace warpsmith
