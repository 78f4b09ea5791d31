// What a GPU gave for one kernel, kept so that the interpreter can be held against it with no GPU.
#pragma once

#include <string>
#include <vector>

#include "fuzz/agreement/comparison.h"
#include "support/json.h"

namespace warpsmith::fuzz {

// One case in a module of its own, with any neighbours that it has.
struct BuiltCase {
  static absl::StatusOr<BuiltCase> Make(const runtime::Compiler& compiler, ir::Case wanted);

  absl::StatusOr<Comparison> Compare(runtime::Executor& interpreter, runtime::Executor& gpu) const;

  ir::Case test;
  std::vector<ir::Launch> launches;
  std::vector<oracles::Buffers> expected;
  oracles::Observation built;
};

// For each launch, its buffers in hex, with null for one that it left as it was; or else how it
// failed.
Json ResultsJson(std::span<const ir::Launch> launches, std::span<const runtime::RunResult> results);

// The case as .ws text, a hash of its machine code, and the GPU's results.
Json MakeRecord(const BuiltCase& one, const std::string& toolchain, const Comparison& comparison);

// Compiles the case of a record again, and holds the interpreter against the recorded results.
// `compiler` is to be the record's "toolchain". Other machine code than the GPU ran is kNotBuilt.
absl::StatusOr<Comparison> Replay(const Json& record, const runtime::Compiler& compiler,
                                  runtime::Executor& interpreter);

// A file of them has one on each line.
absl::StatusOr<std::vector<Json>> ReadRecords(const Path& file);

}  // namespace warpsmith::fuzz
