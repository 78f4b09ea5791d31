// What to send to a compiler's makers: a reproducer, its PTX, and a report.
#pragma once

#include "triage/export/reproducer.h"
#include "triage/store/dossier.h"

namespace warpsmith {

// Of `dossier`, the report takes the finding, the environment and the explanation. An earlier
// export in `folder` is replaced, unless that would touch `input` or a file that a person has
// changed.
absl::StatusOr<Reproducer> Export(const Reproduction& failure, const Dossier& dossier,
                                  const Path& folder, const Path& input = {});

}  // namespace warpsmith
