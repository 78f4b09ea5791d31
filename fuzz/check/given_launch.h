// A launch that the user gave: what it must leave in its buffers, and how much of them it needs.
#pragma once

#include <string>
#include <vector>

#include "oracles/judge/reference.h"

namespace warpsmith {

// Each of `flags` is as INDEX=BUFFER, where INDEX counts the launch's arguments.
absl::StatusOr<Declared> ParseExpected(const std::vector<std::string>& flags, const Launch& launch);

// The emulator takes five times a buffer's size, for each build, so a large buffer loses the end
// that the kernel never reaches. Gives those ends, one for each buffer.
std::vector<Bytes> CutUnusedEnds(const Kernel& kernel, Launch& launch, Declared& declared);

size_t BytesOf(const Launch& launch);
absl::Status CheckSize(const Launch& launch);

}  // namespace warpsmith
