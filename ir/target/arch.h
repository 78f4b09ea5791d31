// A target, as sm_90a, and what it can do.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace warpsmith::ir {

// What only some targets have. arch.cc says which.
enum class Capability : uint8_t {
  kBase,              // All that sm_80 has.
  kXorSign,           // Of min and max.
  kFp8,               // Conversions and mma of e4m3 and e5m2.
  kHopperArithmetic,  // Such as packed 16-bit integers, and most forms on bf16.
  kMatrixStores,
  kClusters,
  kTma,
  kTensorMapEdits,
  kWgmma,
  kNarrowFloats,  // Conversions of fp6, fp4 and ue8m0.
  kTensorMemory,
  kNoInstruction,  // No target has it, as for an op that only CUDA's headers have.
};

struct Arch {
  int number = 90;
  std::string suffix = "a";

  std::string name() const;
  int oldest_ptx_version() const;  // 80 for 8.0.
  bool Has(Capability capability) const;
  bool operator==(const Arch&) const = default;
};

absl::StatusOr<Arch> ParseArch(std::string_view name);

// The oldest target that has it, for a message.
Arch FirstWith(Capability capability);

// The targets that campaigns draw from.
std::vector<Arch> AllTargets();
// For each chip that the SASS interpreter knows, the target that has all its instructions.
std::vector<Arch> EveryChip();

}  // namespace warpsmith::ir
