// The 32 lanes of a warp, which run an instruction together.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "ir/ops/matrix.h"

namespace warpsmith::oracles::sass {

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

template <typename T>
using PerLane = std::array<T, ir::kWarpSize>;
using Words = PerLane<uint32_t>;
using Pairs = PerLane<uint64_t>;

constexpr bool HasLane(LaneMask mask, int lane) { return ((mask >> lane) & 1) != 0; }
constexpr LaneMask OnlyLane(int lane) { return LaneMask{1} << lane; }
constexpr int FirstLane(LaneMask mask) { return std::countr_zero(mask) % ir::kWarpSize; }

// For `for (const int lane : LanesOf{mask})`.
struct LanesOf {
  LanesOf begin() const { return *this; }
  static LanesOf end() { return {0}; }
  int operator*() const { return FirstLane(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LanesOf&) const = default;

  LaneMask mask;
};

// A cheap function is worked out in all lanes, active or not, so that the loop is vectorised.
template <typename T = uint32_t, typename Function>
PerLane<T> InEachLane(const Function& function) {
  PerLane<T> results;
  for (int lane = 0; lane < ir::kWarpSize; ++lane) results[lane] = static_cast<T>(function(lane));
  return results;
}

template <typename Function>
LaneMask LanesWhere(const Function& holds) {
  LaneMask mask = 0;
  for (int lane = 0; lane < ir::kWarpSize; ++lane)
    mask |= static_cast<LaneMask>(holds(lane)) << lane;
  return mask;
}

// A costly function is worked out only in `lanes`, and once for a row of lanes with equal operands.
template <typename Function, typename... Operands>
Pairs InLanes(LaneMask lanes, const Function& function, const Operands&... operands) {
  Pairs results{};
  int last = -1;
  for (const int lane : LanesOf{lanes}) {
    const bool repeats = last >= 0 && ((operands[lane] == operands[last]) && ...);
    results[lane] = repeats ? results[last] : function(operands[lane]...);
    last = lane;
  }
  return results;
}

}  // namespace warpsmith::oracles::sass
