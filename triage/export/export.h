// What to send to a compiler's makers: a reproducer, its PTX, and a report.
#pragma once

#include "routes/reproducer.h"
#include "triage/store/dossier.h"

namespace warpsmith {

// A failure as it is to be shown.
struct Exhibit {
  std::string title;
  Subject subject;
  Build bad;
  Verdict verdict;
  std::optional<GoodBuild> good = {};
  std::vector<std::string> user_options = {};  // For the front end of a user's .cu file.
  std::string from_cpp = {};                   // A kernel with no inline PTX that reaches the bug.
};

// As the route of its bad build writes it.
Reproducer ReproducerOf(const Exhibit& failure);

// Of `dossier`, the report takes the finding, the environment and the explanation. An earlier
// export in `folder` is replaced, unless that would touch `input` or a file that a person has
// changed.
absl::StatusOr<Reproducer> Export(const Exhibit& failure, const Dossier& dossier,
                                  const Path& folder, const Path& input = {});

}  // namespace warpsmith
