// One file held against every toolchain and build.
#pragma once

#include <memory>
#include <vector>

#include "fuzz/check/kernel_file.h"
#include "oracles/judge/verdict.h"

namespace warpsmith::fuzz {

struct Examination {
  size_t toolchain = 0;
  ir::Build build;
  std::shared_ptr<const oracles::Subject> subject;  // To save memory, empty but for the Worst.
  oracles::Verdict verdict = {};
  // It gave no result, and the file may pass without it: as for a target that the file is not for.
  bool is_excused = false;
  bool is_between_toolchains = false;  // Of a dispute in which each toolchain agrees with itself.
  bool is_shipped =
      false;  // It is the file's own cubin. The toolchain only makes the other builds.
};

// With `until_bug`, may stop at the first toolchain that shows one.
absl::StatusOr<std::vector<Examination>> ExamineFile(KernelFile& file, bool until_bug);

// A bug outranks a dispute, that a build which was not judged or only compiled, and that a pass.
const Examination& Worst(const std::vector<Examination>& examinations);

// The file's worst build. If that does not fail, an error that ends with `purpose`.
absl::StatusOr<Examination> FindFailure(KernelFile& file, const std::string& purpose);

// That build in each of the file's toolchains.
absl::StatusOr<std::vector<triage::VersionResult>> TryEachToolchain(KernelFile& file,
                                                                    const ir::Build& build,
                                                                    const oracles::Verdict& like,
                                                                    int runs);

}  // namespace warpsmith::fuzz
