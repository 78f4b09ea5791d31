// A launch that the user gave: what it must leave in its buffers, and how much of them it needs.
#pragma once

#include <string>
#include <vector>

#include "oracles/judge/reference.h"

namespace warpsmith::fuzz {

// Each of `flags` is as INDEX=BUFFER, where INDEX counts the launch's arguments.
absl::StatusOr<oracles::Declared> ParseExpected(const std::vector<std::string>& flags,
                                                const ir::Launch& launch);

// The emulator takes five times a buffer's size, for each build, so a large buffer loses the end
// that the kernel never reaches. Gives those ends, one for each buffer.
std::vector<Bytes> CutUnusedEnds(const oracles::Kernel& kernel, ir::Launch& launch,
                                 oracles::Declared& declared);

size_t BytesOf(const ir::Launch& launch);
absl::Status CheckSize(const ir::Launch& launch);

}  // namespace warpsmith::fuzz
