// All that triage can say of a reduced failure, beyond its verdict.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracles/judge/first_wrong.h"
#include "routes/reproducer.h"
#include "triage/evidence/study.h"
#include "triage/evidence/targets.h"
#include "triage/evidence/values.h"
#include "triage/evidence/versions.h"

namespace warpsmith::triage {

struct Explanation {
  std::string title;
  std::string pattern = {};
  std::string levels = {};
  std::vector<VersionResult> versions = {};
  std::vector<std::string> workarounds = {};
  std::vector<WrongValue> values = {};
  std::optional<routes::GoodBuild> good = {};
  std::string good_sass = {};  // Each is empty if it could not be had.
  std::string bad_sass = {};
  TargetResults targets = {};
  // Ops that are compiled rightly in the same place. They compute something else, so are no
  // workarounds.
  std::vector<std::string> right_forms = {};
  std::optional<oracles::WrongInstruction> first_wrong = {};
};

// The build that a failure is shown beside. It tries other levels, and then other sources:
// `workaround`, if it has one, and respelled PTX.
absl::StatusOr<std::optional<routes::GoodBuild>> FindGoodBuild(
    const oracles::Testbed& testbed, const oracles::Subject& subject, const ir::Build& bad,
    const oracles::Verdict& verdict, const routes::GoodBuild& workaround = {});

// Adds the machine code of the bad build and of the good one, and the first wrong instruction.
absl::Status ExplainMachineCode(const oracles::Testbed& testbed, const oracles::Subject& subject,
                                const ir::Build& bad, const oracles::Verdict& verdict,
                                const Path& nvdisasm, Explanation& explanation);

absl::StatusOr<Explanation> Explain(const Configuration& config, const Failure& reduced,
                                    const Study& study, const Path& nvdisasm);

// For a user's own kernel.
absl::StatusOr<Explanation> Explain(const Configuration& config, const FailingSubject& reduced,
                                    const Study& study, const Path& nvdisasm);

}  // namespace warpsmith::triage
