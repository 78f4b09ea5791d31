// Finds which instructions of its PTX a reduced failure needs, by hiding each operand in turn.
#pragma once

#include <string>
#include <vector>

#include "triage/evidence/probe.h"
#include "triage/group/signature.h"

namespace warpsmith::triage {

struct Dissection {
  Signature signature = {};
  std::vector<std::string> workarounds = {};  // As advice. Each was seen to give the right result.
  std::string worked_around = {};             // The PTX with the first of them.
};

// It goes by `verdict.ptx`, and edits that only for a fault of ptxas that is cheap to repeat.
absl::StatusOr<Dissection> Dissect(const oracles::Testbed& testbed, const FailingSubject& failure,
                                   const Path& nvdisasm);

}  // namespace warpsmith::triage
