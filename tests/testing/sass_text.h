// Machine code that a test writes as text, with no compiler and no nvdisasm.
#pragma once

#include <string>
#include <vector>

#include "runtime/device/executor.h"

namespace warpsmith {

// Runs one block for sm_90a. `body` has its instructions with ; between them, and the target of a
// branch is the number of one of them, as #3. R0 starts as the thread's number, R2 and R3 point to
// a word of its own that is zero, and R4 is stored there after the body. No other register is
// written. The kernel may use R0 to R34. The block has 256 bytes of shared memory, from 0x400 on.
runtime::RunResult RunSass(const std::string& body, uint32_t threads = 1);

// The word of each thread.
std::vector<uint32_t> WordsOf(const runtime::RunResult& result);

}  // namespace warpsmith
