// Rewrites of PTX that keep its meaning, for disputes: kernels that every ptxas level gets wrong.
//
// If the same instructions give the emulator's answer once they are written another way, the
// hardware has confirmed that answer, and the fault is in every level of ptxas.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace warpsmith::ptx {

struct Respelling {
  enum Change : uint8_t {
    kBranchAroundGuards = 1,
    kHideOperands = 2,  // Each source is xored with a zero that is loaded at run time.
    kClearTf32 = 4,     // Of a tensor map, after a tensormap.replace of its type.
    kSwapInLoop = 8,    // For a 64-bit atomic that may reach another block's shared memory.
    kWriteOutVideo = 16,
    kAll = 31,
  };

  bool Has(Change change) const { return (changes & change) != 0; }

  std::string_view name;
  std::string_view citation;  // Where the PTX ISA says that the two ways mean the same.
  Change changes;
};

inline constexpr auto kRespellings = std::to_array<Respelling>({
    {"the tf32 bit of an edited tensor map cleared by hand", "PTX ISA, tensormap.replace",
     Respelling::kClearTf32},
    {"64-bit atomics written as loops of atom.cas", "PTX ISA, atom", Respelling::kSwapInLoop},
    {"video instructions written out in 64-bit arithmetic", "PTX ISA, Scalar Video Instructions",
     Respelling::kWriteOutVideo},
    {"guards written as branches", "PTX ISA, Predicated Execution",
     Respelling::kBranchAroundGuards},
    {"operands hidden behind an xor with zero", "PTX ISA, Operand Type Information",
     Respelling::kHideOperands},
    {"all respellings at once", "PTX ISA, Predicated Execution and Operand Type Information",
     Respelling::kAll},
});

// Gives `ptx` itself if it has nothing to respell.
absl::StatusOr<std::string> Respell(const std::string& ptx, const Respelling& how);

// The module without its other kernels, for bugs that need those. Gives `ptx` itself if it has
// none.
absl::StatusOr<std::string> KernelAlone(const std::string& ptx, const std::string& kernel);

}  // namespace warpsmith::ptx
