// SASS, where nvdisasm can be had.
#pragma once

#include <string>

#include "runtime/toolchain/toolchain.h"

namespace warpsmith::runtime {

// As FindNvdisasm, which also looks beside these toolchains.
Path FindDisassembler(const std::vector<Toolchain>& toolchains);

// Only the labels and instructions.
absl::StatusOr<std::string> Disassemble(const Path& nvdisasm, const std::string& cubin);

}  // namespace warpsmith::runtime
