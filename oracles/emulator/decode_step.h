// Decodes one instruction, other than those that change where a thread runs.
#pragma once

#include "oracles/emulator/layout.h"

namespace warpsmith {

// Fills in all of `step` but its line and guard.
absl::Status DecodeStep(const ptx::Instruction& instruction, Layout& layout, Step& step);

}  // namespace warpsmith
