// What to send to a compiler's makers: a reproducer, its PTX, and a report.
#pragma once

#include "routes/reproducer.h"
#include "triage/store/finding_details.h"

namespace warpsmith::triage {

// A failure as it is to be shown.
struct Exhibit {
  std::string title;
  oracles::Subject subject;
  ir::Build bad;
  oracles::Verdict verdict;
  std::optional<routes::GoodBuild> good = {};
  std::vector<std::string> user_options = {};  // For the front end of a user's .cu file.
  std::string from_cpp = {};                   // A kernel with no inline PTX that reaches the bug.
  runtime::Toolchain toolchain = {};
};

// As the route of its bad build writes it.
routes::Reproducer ReproducerOf(const Exhibit& failure);

// The report uses only the finding, environment and explanation in `details`. An earlier
// export in `folder` is replaced, unless that would touch `input` or a file that a person has
// changed.
absl::StatusOr<routes::Reproducer> Export(const Exhibit& failure, const FindingDetails& details,
                                          const Path& folder, const Path& input = {});

}  // namespace warpsmith::triage
