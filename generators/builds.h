// The builds that a campaign takes in turn, for one route of one toolchain.
//
// Half are as people ship them: mostly -O3, with an option now and then. The rest are the rows of a
// covering array, in which every pair of choices comes up.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ir/target/build.h"

namespace warpsmith::generators {

// Each choice lists the words of its alternatives, the usual one first. The target comes last.
std::vector<std::vector<std::string>> BuildChoices(const ir::Language& language,
                                                   const std::vector<ir::Arch>& targets);

class BuildSchedule {
 public:
  using Filter = std::function<bool(const ir::Build&)>;

  // Most builds are for the first of `targets`, which `supported` must allow with no options. If it
  // `roams`, two in three are.
  BuildSchedule(const ir::Language& language, const std::vector<ir::Arch>& targets, uint64_t seed,
                Filter supported, bool roams = false);

  ir::Build At(int64_t turn) const;
  // The turns after which every pair has come up.
  int64_t period() const;

 private:
  ir::Build DrawUsual(int64_t turn) const;

  ir::Build plain_;
  uint64_t seed_;
  Filter supported_;
  std::vector<ir::Arch> other_chips_;  // Those that a usual build may be for.
  std::vector<ir::Build> on_first_target_;
  std::vector<ir::Build> on_all_targets_;
};

}  // namespace warpsmith::generators
