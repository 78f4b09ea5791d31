// Where a campaign's time has found new bugs, and so where it is best spent.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/random.h"
#include "triage/store/progress_log.h"

namespace warpsmith::fuzz {

// What sort of kernel one is, in words such as route=ptx and tma=no. Each starts with its
// dimension.
using Traits = std::vector<std::string>;

// The totals for a trait have these before its name.
inline constexpr const char* kKernelsOfTrait = "trait_kernels_";
inline constexpr const char* kTimeOfTrait = "trait_microseconds_";

class Budget {
 public:
  struct Yield {
    int64_t kernels = 0;
    double seconds = 0;    // Of CPU time.
    int64_t findings = 0;  // Those whose first case had the trait.
    double expected = 0;   // The findings of its dimension, shared out by time.
  };

  // One that favours nothing.
  Budget() = default;
  explicit Budget(const triage::Totals& totals);

  const std::map<std::string, Yield>& yields() const { return yields_; }

  // How much more than others such kernels have found in a second. With little evidence it is
  // near 1.
  double Weight(const Traits& traits) const;

  // `seed`, or one of a few derived from it whose `traits` weigh more.
  template <typename TraitsOfSeed>
  uint64_t Choose(uint64_t seed, const TraitsOfSeed& traits) const {
    constexpr int kChallengers = 2;
    // Some draws stay as they are, so that a trait with a bad start can still prove itself.
    constexpr int kFreePercent = 25;
    Random random(~seed);
    if (!has_findings_ || random.Percent(kFreePercent)) return seed;
    double weight = Weight(traits(seed));
    for (int i = 0; i < kChallengers; ++i) {
      const uint64_t challenger = random.Next();
      const double other = Weight(traits(challenger));
      if (random.Percent(static_cast<int>(100 * (1 - (weight / other)))))
        std::tie(seed, weight) = std::pair(challenger, other);
    }
    return seed;
  }

 private:
  std::map<std::string, Yield> yields_;
  bool has_findings_ = false;
};

}  // namespace warpsmith::fuzz
