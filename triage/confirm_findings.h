// Holds the findings that only a model showed against a GPU, and records what it says.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "triage/store/store.h"

namespace warpsmith::triage {

// Whether a run on a GPU could still tell something.
bool AwaitsGpu(const Finding& finding);

// With the one of `configs` that showed it, if that is there and `gpu` runs the target. It launches
// even a kernel that never ends. Says what it recorded, or gives an empty text.
absl::StatusOr<std::string> ConfirmFinding(Store& store, FindingDetails details,
                                           std::span<const Configuration> configs,
                                           const runtime::DeviceInfo& gpu);

// Each that no GPU has run yet, and that is known to end. One that cannot be read is left out.
absl::StatusOr<std::vector<std::string>> ConfirmFindings(Store& store,
                                                         std::span<const Configuration> configs,
                                                         const runtime::DeviceInfo& gpu);

}  // namespace warpsmith::triage
