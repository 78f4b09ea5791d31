// The fast first look: many cases share one module, and those that misbehave are pointed out.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ir/program/program.h"
#include "oracles/judge/testbed.h"

namespace warpsmith {

struct Trial {
  Case test;
  std::vector<Buffers> expected;
};

enum class Symptom : uint8_t {
  kNone,
  kNotJudged,  // A resource limit, or something beyond the emulator.
  kCompileFailure,
  kRunFailure,
  kMismatch,
};

struct Sighting {
  Symptom symptom = Symptom::kNone;
  // The trials that were in the module: the smallest batch that failed, for a compile failure.
  size_t first = 0;
  size_t count = 1;
  bool has_stack_frame = false;
  std::string message = {};  // Of the compiler, if it failed.

  bool suspect() const { return symptom > Symptom::kNotJudged; }
};

// Hears of each module that is built, which holds `count` trials from `first` on.
using Watcher = std::function<void(const Observation& seen, size_t first, size_t count)>;

// One for each trial, all built as `build` says.
absl::StatusOr<std::vector<Sighting>> Screen(const Testbed& testbed, std::span<const Trial> trials,
                                             const Build& build, const Watcher& watcher = nullptr);

}  // namespace warpsmith
