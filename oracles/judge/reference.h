// The right answer for a kernel that has no program behind it.
#pragma once

#include "oracles/cpp_source/source_types.h"
#include "oracles/judge/subject.h"
#include "oracles/judge/testbed.h"

namespace warpsmith::oracles {

// The leeway that `build` gives a file in its route's language.
DecodeOptions LeewayOfFile(const ir::Build& build);

// For an output, the bytes that the user says it must hold.
using Declared = std::map<size_t, Bytes>;

// What is known of a kernel beside its PTX.
struct Background {
  // Its launches were guessed, so one on which this build branches on open bits is dropped.
  bool guessed = false;
  const Declared* declared = nullptr;
  const ptx::Module* module = nullptr;  // If the PTX has been read already.
  // For the unoptimised build of C++.
  const SourceTypes* types = nullptr;
  std::vector<LocalObject> local_objects = {};
};

// Fills in `subject.expected` by emulating `ptx`. Where that is beyond the emulator it sets
// `subject.doubt`, and takes what the emulator cannot give from an unoptimised build on the GPU;
// with no GPU it drops the launches. Launches that were guessed must have been seen to be safe.
absl::Status SetReference(const Testbed& testbed, const ir::Build& build, const std::string& ptx,
                          Subject& subject, const Background& background = {});

// Adds samples to that launch until `actual` fits them, or there are as many as a verdict needs.
// With no `actual`, adds all. Says whether it added any. An error is that of a sample.
absl::StatusOr<bool> TakeMoreSamples(Subject& subject, size_t number,
                                     const std::vector<Bytes>& actual);

}  // namespace warpsmith::oracles
