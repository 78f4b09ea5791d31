// Fetches NVIDIA's own packages into the user cache.
#pragma once

#include "runtime/toolchain.h"

namespace warpsmith {

enum class Fetcher : uint8_t { kPip, kMicromamba };

// Whether `version` is one that FetchToolchain takes: "newest", or from 12.4 on, as 13.2
// or 13.2.51.
absl::Status CheckFetchable(const std::string& version);

// The toolchain appears in the cache whole or not at all.
absl::StatusOr<Toolchain> FetchToolchain(const std::string& version, Fetcher fetcher);

}  // namespace warpsmith
