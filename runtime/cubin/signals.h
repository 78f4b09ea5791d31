// What the compilers made of a kernel, as numbers. They are closed, so this stands in for coverage.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsmith::runtime {

// Its kind is in the top two bits. Campaigns store these, so their values must stay.
using Signal = uint32_t;
using Signals = std::vector<Signal>;  // Sorted, with no repeats.

enum SignalKind : uint8_t {
  kSassOpcode,  // With the form of its operands.
  kSassPair,    // A producer's opcode and a consumer's.
  kPtxForm,     // An instruction with its modifiers.
  kLowering,    // A PTX instruction with its types, and an opcode that it became.
};
inline constexpr std::array kSignalNames = {"sass_opcodes", "sass_pairs", "ptx_forms", "lowerings"};

inline SignalKind KindOf(Signal signal) { return static_cast<SignalKind>(signal >> 30); }

// For each of a module's generated kernels, with those of the functions that it calls.
std::vector<Signals> SignalsOf(std::string_view ptx, std::string_view cubin, size_t kernels);
// Likewise, how many instructions of PTX each has.
std::vector<int64_t> CountInstructions(std::string_view ptx, size_t kernels);

}  // namespace warpsmith::runtime
