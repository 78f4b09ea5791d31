// What a corpus entry's `fails` and `passes` give reason to expect of a toolchain.
#pragma once

#include <vector>

#include "runtime/toolchain/toolchain.h"
#include "triage/regression/entry.h"

namespace warpsmith::triage {

struct Expectation {
  // The verdicts that would be no news. None if it is expected to pass.
  std::vector<oracles::VerdictClass> known_verdicts = {};
  bool is_listed = false;  // The entry names it, so it is known to fail or to pass.
  bool is_older_than_all = false;
  bool is_interpreted = false;  // The result that names it came from the interpreter.

  bool may_fail() const { return !known_verdicts.empty(); }
  bool should_fail() const { return is_listed && may_fail(); }
};

// It goes by the results for the venue's target alone. Those of the venue's own kind, hardware or
// the interpreter, come before those of the other.
Expectation ExpectationOf(const CorpusEntry& entry, const runtime::Toolchain& toolchain,
                          const Venue& venue = {});

}  // namespace warpsmith::triage
