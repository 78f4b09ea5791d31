// SASS, where nvdisasm can be had.
#pragma once

#include <string>
#include <vector>

#include "runtime/toolchain/toolchain.h"

namespace warpsmith::runtime {

// As FindNvdisasm, which also looks beside these toolchains.
Path FindDisassembler(const std::vector<Toolchain>& toolchains);

// Only the labels and instructions.
absl::StatusOr<std::string> Disassemble(const Path& nvdisasm, const std::string& cubin);

struct ListedInstruction {
  std::string function;  // Whose section it is in.
  uint64_t address = 0;  // Within that.
  int line = 0;          // Of the PTX.
  std::string text;
};
// Of a cubin that was built with -lineinfo.
absl::StatusOr<std::vector<ListedInstruction>> ListWithLines(const Path& nvdisasm,
                                                             const std::string& cubin);

}  // namespace warpsmith::runtime
