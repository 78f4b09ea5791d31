// Single numbers as a user writes them.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "ir/numeric/type.h"

namespace warpsmith::ir {

// The bits of a literal of PTX or C. A whole number in hex or binary gives the bits themselves, and
// any other literal a value: 1.5, 1e-3f, 0x1.8p3, 0f3FC00000, inf, 010, 7U.
absl::StatusOr<uint64_t> ParseScalar(Type type, std::string_view text);

}  // namespace warpsmith::ir
