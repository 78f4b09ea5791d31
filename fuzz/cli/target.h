// Opens what `bisect`, `export` and `corpus add` are given.
#pragma once

#include <memory>

#include "fuzz/check/examination.h"
#include "fuzz/cli/commands/commands.h"
#include "triage/store/store.h"

namespace warpsmith::fuzz {

struct StoredFinding {
  std::unique_ptr<triage::Store> store;
  triage::FindingDetails details;
};
absl::StatusOr<StoredFinding> OpenFinding(const Target& target, triage::Store::Access access);

// With every installed toolchain, unless the flags name some.
absl::StatusOr<KernelFile> OpenFile(const Target& target);
// Its worst build. If that does not fail, an error that ends with `purpose`.
absl::StatusOr<Examination> FindFailure(KernelFile& file, const std::string& purpose);

// That build in each of the file's toolchains.
absl::StatusOr<std::vector<triage::VersionResult>> TryEachToolchain(KernelFile& file,
                                                                    const ir::Build& build,
                                                                    const oracles::Verdict& like,
                                                                    int runs);

}  // namespace warpsmith::fuzz
