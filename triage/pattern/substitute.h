// Puts another op in the place of one in a reduced case, with inputs that may show a fault in it.
#pragma once

#include <optional>

#include "support/random.h"
#include "triage/pattern/flow.h"

namespace warpsmith::triage {

// The same with more threads: half have its inputs, and half others. A kernel whose threads work
// together stays as it is.
ir::Case WithMoreThreads(ir::Case test, Random& random);

struct Substitution {
  int statement = 0;
  const ir::Op* op = nullptr;
  Constants needed = {};          // Operands that must stay constant.
  bool keeps_literals = true;     // If not, the other constants become inputs.
  bool may_change_width = false;  // Of the result, which is then stored at once.
};

// Nothing if the op's result does not fit.
std::optional<ir::Case> Substitute(const ir::Case& test, const Substitution& change,
                                   Random& random);

}  // namespace warpsmith::triage
