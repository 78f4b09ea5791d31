// A tensor map with its fields where the hardware has them, since compiled code edits them there.
// The places are those that ptxas writes for tensormap.replace. The rest are our own.
#pragma once

#include "absl/status/statusor.h"
#include "oracles/machine/stored_map.h"

namespace warpsmith::oracles::sass {

Cells EncodeHardwareMap(const TensorMap& map);
absl::StatusOr<TensorMap> DecodeHardwareMap(std::span<const Cell> cells);

}  // namespace warpsmith::oracles::sass
