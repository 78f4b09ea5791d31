// Rewrites of PTX that keep its meaning, for disputes: kernels that every ptxas level gets wrong.
//
// If the same instructions give the emulator's answer once they are written another way, the
// hardware has confirmed that answer, and the fault is in every level of ptxas.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace warpsmith {

struct Respelling {
  std::string_view name;
  std::string_view citation;  // Where the PTX ISA says that the two ways mean the same.
  bool branch_around_guards;
  bool hide_operands;  // Each source is xored with a zero that is loaded at run time.
  // Clears the bit that makes a tensor map tf32, after a tensormap.replace of its type.
  bool clear_tf32 = false;
};

inline constexpr auto kRespellings = std::to_array<Respelling>({
    {"the tf32 bit of an edited tensor map cleared by hand", "PTX ISA, tensormap.replace", false,
     false, true},
    {"guards written as branches", "PTX ISA, Predicated Execution", true, false},
    {"operands hidden behind an xor with zero", "PTX ISA, Operand Type Information", false, true},
    {"guards as branches and operands hidden",
     "PTX ISA, Predicated Execution and Operand Type Information", true, true},
});

// Gives `ptx` itself if it has nothing to respell.
absl::StatusOr<std::string> Respell(const std::string& ptx, const Respelling& how);

}  // namespace warpsmith
