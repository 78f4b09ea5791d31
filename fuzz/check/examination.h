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
  std::shared_ptr<const oracles::Subject>
      subject;  // It may be an empty one, but for that of the Worst.
  oracles::Verdict verdict = {};
  // It gave no result, and the file may pass without it: as for a target that the file is not for.
  bool is_excused = false;
  bool is_between_toolchains = false;  // Of a dispute in which each toolchain agrees with itself.
};

// With `until_bug`, may stop at the first toolchain that shows one.
absl::StatusOr<std::vector<Examination>> ExamineFile(KernelFile& file, bool until_bug);

// A bug outranks a dispute, that a build which was not judged or only compiled, and that a pass.
const Examination& Worst(const std::vector<Examination>& examinations);

// What the emulator does not know may be a mistake in a .ptx file, and ptxas can tell.
absl::Status RefuseIfMistyped(KernelFile& file);

}  // namespace warpsmith::fuzz
