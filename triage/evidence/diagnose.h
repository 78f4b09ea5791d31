// Finds what a reduced failure needs, by trying each edit that would hide a part of it.
#pragma once

#include <vector>

#include "triage/pattern/pattern.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

struct Diagnosis {
  Pattern pattern;
  std::vector<int> statements;    // Of the case, one for each node.
  std::vector<Site> workarounds;  // Each alone makes it pass. The best is first.
};

absl::StatusOr<Diagnosis> Diagnose(const oracles::Testbed& testbed, const Failure& reduced);

}  // namespace warpsmith::triage
