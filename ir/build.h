// One way to turn a kernel into machine code.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace warpsmith {

enum class Route : uint8_t { kCuda, kPtx };

// -G and --Ofast-compile each bring their own ptxas level, so all are one choice.
enum class Level : uint8_t { kO0, kO1, kO2, kO3, kDebug, kFastMin, kFastMid, kFastMax };

struct Arch {
  int number = 90;
  std::string suffix = "a";

  std::string name() const;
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
  int front_end_arch =
      0;  // An older target for NVRTC alone, which makes the headers convert in software.

  bool operator==(const Build&) const = default;
};

std::string_view Name(Route route);
std::string_view Name(Level level);
absl::StatusOr<Route> ParseRoute(std::string_view name);
absl::StatusOr<Arch> ParseArch(std::string_view name);

// As "cuda sm_90a -O2 -maxrregcount=32". Parsing takes the words in any order, over `base`.
std::string ToString(const Build& build);
absl::StatusOr<Build> ParseBuild(const std::vector<std::string>& words, Build base = {});

}  // namespace warpsmith
