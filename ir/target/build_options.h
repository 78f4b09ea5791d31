// The options that a build may have beside its level, target and register cap. Parsing, printing,
// the compilers' flags, the campaign's draw and the reducer all read this table.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpsmith {

// clang-format off
enum class BuildOption : uint8_t {
  kOptimisedDebug, kLineInfo, kRestrict, kVectorize, kCpp14, kCpp20,
  kFmad, kFtz, kApproximateDivision, kApproximateRoot, kFastMath,
  kRdc, kLto, kBoundThreads, kBoundBlocks, kCutlassName, kDslLevel1, kDslLevel2,
};
// clang-format on

struct BuildOptionRow {
  enum Taker : uint8_t {
    kFrontEnd = 1,  // NVRTC gets the word as it is.
    kPtxas = 2,     // PtxasOptions says how.
    kEmitter = 4,   // It changes a generated kernel's source.
    kDsl = 8,       // CuteOptions says how.
  };

  std::string_view word;
  int takers;
  std::string_view choice = {};  // Options of one choice exclude each other.
  bool changes_results = false;
};

// In the order of BuildOption.
inline constexpr auto kBuildOptions = [] {
  using enum BuildOptionRow::Taker;
  return std::to_array<BuildOptionRow>({
      {"--dopt=on", kFrontEnd, "level"},  // Only with -G.
      {"-lineinfo", kFrontEnd | kPtxas | kDsl},
      {"--restrict", kFrontEnd},
      {"--extra-device-vectorization", kFrontEnd},
      {"-std=c++14", kFrontEnd, "standard"},
      {"-std=c++20", kFrontEnd, "standard"},
      {"--fmad=true", kFrontEnd | kPtxas | kDsl, {}, true},
      {"--ftz=true", kFrontEnd, {}, true},
      {"--prec-div=false", kFrontEnd, {}, true},
      {"--prec-sqrt=false", kFrontEnd, {}, true},
      {"--use_fast_math", kFrontEnd, {}, true},
      {"-rdc=true", kFrontEnd | kPtxas, "linking"},
      {"-dlto", kFrontEnd, "linking"},
      {"bounds=threads", kEmitter, "bounds"},
      {"bounds=blocks", kEmitter, "bounds"},
      {"name=cutlass", kEmitter},
      {"--opt-level=1", kDsl, "dsl level"},
      {"--opt-level=2", kDsl, "dsl level"},
  });
}();

}  // namespace warpsmith
