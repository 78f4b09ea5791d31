// Runs the entries of a corpus with each toolchain, for each target.
#pragma once

#include <vector>

#include "fuzz/toolset.h"
#include "triage/regression/judge.h"

namespace warpsmith::fuzz {

using EntryResults = std::vector<triage::EntryResult>;

// For each entry, a result for each target and toolchain. With no `targets`, each has its own.
absl::StatusOr<std::vector<EntryResults>> RunEntries(
    const std::vector<triage::CorpusEntry>& entries, const std::vector<ir::Arch>& targets,
    ToolsetOptions toolset_options);

}  // namespace warpsmith::fuzz
