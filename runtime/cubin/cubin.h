// Reads the code out of a cubin, which is an ELF file.
#pragma once

#include <string_view>
#include <vector>

namespace warpsmith::runtime {

// It points into the cubin.
struct CubinFunction {
  std::string_view name;
  std::string_view code;  // 16 bytes an instruction.
  // For each instruction, the line of PTX that it came from. None unless the build has line info.
  std::vector<std::string_view> ptx_lines = {};
};

// Of a damaged cubin, what can be read.
std::vector<CubinFunction> ReadCubin(std::string_view cubin);

// The release of CUDA that made it, as 1209 for 12.9, or 0 if it does not say.
int ReleaseOfCubin(std::string_view cubin);

}  // namespace warpsmith::runtime
