// SASS, where nvdisasm can be had.
#pragma once

#include <string>

#include "runtime/toolchain/toolchain.h"

namespace warpsmith::runtime {

// The newest beside a toolchain's ptxas, or else one on $PATH. Empty if there is none.
Path FindDisassembler(std::vector<Toolchain> toolchains);

// Only the labels and instructions.
absl::StatusOr<std::string> Disassemble(const Path& nvdisasm, const std::string& cubin);

}  // namespace warpsmith::runtime
