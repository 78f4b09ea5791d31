// The sums over many comparisons.
#pragma once

#include <map>
#include <string>

#include "fuzz/agreement/comparison.h"
#include "support/json.h"

namespace warpsmith::fuzz {

struct Tally {
  using Counts = std::map<std::string, int64_t>;

  void Add(const Comparison& comparison, const ir::Build& build, const std::string& toolchain);

  Json AsJson() const;
  std::string AsText() const;
  std::string ProgressText() const;

  int64_t kernels = 0;
  int64_t compared = 0;
  int64_t miscompiled = 0;
  int64_t disagreements = 0;
  int64_t that_matter = 0;  // Of those.
  int64_t right_by_luck = 0;
  int64_t unforeseen = 0;
  int64_t withheld = 0;
  int64_t reference_bits = 0;
  int64_t interpreter_bits = 0;
  std::map<std::string, Counts> compared_by;  // "route", "level", "target" and "toolchain".
  Counts refused;                             // By message, as is the next.
  Counts not_built;
};

}  // namespace warpsmith::fuzz
