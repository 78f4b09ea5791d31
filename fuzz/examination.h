// One file held against every toolchain and build.
#pragma once

#include <memory>
#include <vector>

#include "fuzz/kernel_file.h"
#include "oracles/verdict.h"

namespace warpsmith {

struct Examination {
  size_t toolchain = 0;
  Build build;
  std::shared_ptr<const Subject> subject;
  Verdict verdict = {};
};

// With `until_bug`, may stop at the first toolchain that shows one.
absl::StatusOr<std::vector<Examination>> ExamineFile(KernelFile& file, bool until_bug);

// A bug outranks a dispute, and that a pass. A build that could not be judged counts only if all
// are so.
const Examination& Worst(const std::vector<Examination>& examinations);

// What the emulator does not know may be a mistake in a .ptx file, and ptxas can tell.
absl::Status RefuseIfMistyped(KernelFile& file);

}  // namespace warpsmith
