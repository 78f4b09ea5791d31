// What to send to a compiler's makers: a reproducer, its PTX, and a report.
#pragma once

#include "triage/dossier.h"
#include "triage/export/reproducer.h"

namespace warpsmith {

// Of `dossier`, the report takes the finding, the environment and the explanation.
absl::StatusOr<Reproducer> Export(const Reproduction& failure, const Dossier& dossier,
                                  const Path& folder);

}  // namespace warpsmith
