// PTX that has no IR behind it, as the reducer sees it: it loses instructions, blocks and operands,
// and then its launch is made simpler.
#pragma once

#include "triage/reduce/reducer.h"
#include "triage/reduce/test_case.h"

namespace warpsmith::triage {

struct PtxCaseOptions {
  ir::Build build;
  std::string kernel = {};  // Needed only if there is no launch.
  // The result must also fail when it is launched as the original was.
  bool keeps_launch = true;
};

// It keeps only the launch that `verdict` is about. The emulator turns away any candidate that has
// undefined behaviour on that.
absl::StatusOr<FailingCase> FailingPtx(const oracles::Subject& subject, oracles::Verdict verdict,
                                       PtxCaseOptions options);

}  // namespace warpsmith::triage
