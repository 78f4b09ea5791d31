// How near a campaign comes to the speed of its compilers.
#pragma once

#include <functional>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/time_limit.h"

namespace warpsmith::fuzz {

struct Measurement {
  int64_t cases() const { return total("cases"); }
  int64_t total(const std::string& name) const {
    return totals.contains(name) ? totals.at(name) : 0;
  }

  const routes::Route* route = nullptr;
  triage::Totals totals = {};  // Of the campaign's finished batches.
  absl::Duration campaign = {};
  absl::Duration own_cpu = {};  // In the campaign.
  int64_t dropped_batches = 0;  // That did not compile.
  int64_t compiled_cases = 0;   // In only compiling, as are the next two.
  absl::Duration compiling = {};
  int64_t instructions = 0;
};

// Runs `campaign` on its one route, and only compiles the same modules, in turns. It ends when the
// campaign's cases have run, or by `end`. Its compilers must heed the flag of `limit`. `report`
// gets the sum so far after each turn.
absl::Status Measure(const Campaign::Options& campaign, absl::Time end, TimeLimit& limit,
                     const std::function<void(const Measurement&)>& report);

}  // namespace warpsmith::fuzz
