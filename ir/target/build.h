// One way to turn a kernel into machine code.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/target/build_options.h"

namespace warpsmith {

enum class Route : uint8_t { kCuda, kPtx, kCute };
inline constexpr std::array kRoutes = {Route::kCuda, Route::kPtx, Route::kCute};

// -G and --Ofast-compile each bring their own ptxas level, so all are one choice. In CuTe
// DSL, -G stands for --opt-level 0.
enum class Level : uint8_t { kO0, kO1, kO2, kO3, kDebug, kFastMin, kFastMid, kFastMax };

struct Arch {
  int number = 90;
  std::string suffix = "a";

  std::string name() const;
  int oldest_ptx_version() const;  // 80 for 8.0.
  // What came with Blackwell needs a target such as sm_100a.
  bool Supports(int min_arch) const {
    return number >= min_arch && (min_arch < 100 || !suffix.empty());
  }
  bool operator==(const Arch&) const = default;
};

struct Build {
  Route route = Route::kCuda;
  Level level = Level::kO3;
  int max_registers = 0;  // 0 for no cap.
  Arch arch = {};
  // An older target for NVRTC alone, which makes the headers convert in software.
  int front_end_arch = 0;
  uint32_t options = 0;

  bool Has(BuildOption option) const { return ((options >> static_cast<int>(option)) & 1) != 0; }
  // Also clears the other options of its choice.
  void Set(BuildOption option);
  void Clear(BuildOption option) { options &= ~(1U << static_cast<int>(option)); }
  // Whether --use_fast_math or the option itself is on.
  bool Allows(BuildOption option) const { return Has(option) || Has(BuildOption::kFastMath); }
  bool has_front_end() const { return route != Route::kPtx; }
  bool links() const { return Has(BuildOption::kRdc) || Has(BuildOption::kLto); }
  // Whether the units of a source are compiled one by one. NVVM, which LTO gives them all to,
  // supports only one unit with debug information.
  bool keeps_units_apart() const {
    return links() && (!Has(BuildOption::kLto) || level != Level::kDebug);
  }
  // The same with no register cap, and no option that the other level or route cannot take.
  Build At(Level other_level, Route other_route) const;
  // The same without LTO if it has that, and else with it: another way through NVVM.
  Build Relinked() const {
    Build other = *this;
    other.Set(Has(BuildOption::kLto) ? BuildOption::kRdc : BuildOption::kLto);
    return other;
  }
  // The build of PTX that gives ptxas what this one does.
  Build PtxasPart() const;
  bool operator==(const Build&) const = default;
};

bool Takes(Route route, const BuildOptionRow& option);

std::string_view Name(Route route);
std::string_view ExtensionOf(Route route);  // Of its source files, with the dot.
std::string_view Name(Level level);
absl::StatusOr<Route> ParseRoute(std::string_view name);
absl::StatusOr<Arch> ParseArch(std::string_view name);

// The option that a word names, also as nvcc spells it: -use_fast_math, --std=c++20, -rdc.
std::optional<BuildOption> FindBuildOption(std::string_view word);

// The word that takes --fmad=true away again. ToString never writes it, as a build that does not
// say --fmad=true does not fuse.
inline constexpr std::string_view kNoFmad = "--fmad=false";
bool IsNoFmad(std::string_view word);

std::vector<std::string> BuildWords(std::string_view text);

// As "cuda sm_90a -O2 -maxrregcount=32". Parsing takes the words in any order, over `base`.
std::string ToString(const Build& build);
absl::StatusOr<Build> ParseBuild(const std::vector<std::string>& words, Build base = {});

}  // namespace warpsmith
