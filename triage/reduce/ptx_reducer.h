// Shrinks PTX that has no IR behind it: its instructions, blocks and operands, and then its launch.
#pragma once

#include "absl/time/time.h"
#include "oracles/judge/verdict.h"
#include "triage/reduce/watch.h"

namespace warpsmith {

struct PtxFailure {
  Subject subject;
  Verdict verdict;
};

struct PtxReduction {
  Build build;
  std::string kernel = {};  // Needed only if there is no launch.
  int jobs = 1;
  absl::Time deadline = absl::InfiniteFuture();
  // The result must also fail when it is launched as the original was.
  bool keeps_launch = true;
  Watch<Subject> watch = {};
};

// The smallest that it finds with the same verdict, and with at most one launch. The emulator turns
// away any candidate with undefined behaviour.
absl::StatusOr<PtxFailure> ReducePtx(const Testbed& testbed, PtxFailure failure,
                                     const PtxReduction& how);

}  // namespace warpsmith
