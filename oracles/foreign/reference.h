// The right answer for a kernel that has no program behind it.
#pragma once

#include "oracles/subject.h"
#include "oracles/testbed.h"

namespace warpsmith {

// The leeway that `build` gives a file in its route's language.
DecodeOptions LeewayOfFile(const Build& build);

// Fills in `subject.expected` by emulating `ptx`. Where that is beyond the emulator it sets
// `subject.doubt`, and takes what the emulator cannot give from an unoptimised build on the GPU;
// with no GPU it drops the launches. Launches that were guessed must have been seen to be safe.
absl::Status SetReference(const Testbed& testbed, const Build& build, const std::string& ptx,
                          Subject& subject);

}  // namespace warpsmith
