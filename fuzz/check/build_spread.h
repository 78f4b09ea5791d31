// Which builds of a file are tried.
#pragma once

#include <vector>

#include "fuzz/check/kernel_file.h"

namespace warpsmith::fuzz {

// That of --build, or else the file's own and a spread of levels and options on each route that it
// can take, as far as the toolchain has them. A target that was only guessed gets less of the
// spread. With none, the error says what the toolchain lacks.
absl::StatusOr<std::vector<ir::Build>> BuildsToTry(const KernelFile& file, size_t toolchain,
                                                   const ir::Arch& target);

// Whether the spread adds it, and a sound kernel may well be unable to take it.
bool IsExtra(const KernelFile& file, const ir::Build& build);

}  // namespace warpsmith::fuzz
