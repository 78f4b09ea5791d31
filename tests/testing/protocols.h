// Hand-written kernels whose threads cooperate, for the emulator and the GPU alike.
#pragma once

#include <string>
#include <vector>

#include "ir/launch/launch.h"

namespace warpsmith {

struct Protocol {
  // With `from` in its body replaced by `to`, to plant a fault.
  std::string Ptx(const std::string& from = "", const std::string& to = "") const;
  // The input is 16 bytes that count up from 1, and the output has room for 4.
  ir::Launch launch() const;

  std::string name;
  uint32_t threads = 1;
  uint32_t cluster = 1;
  std::string
      body;  // For PtxKernel, with shared `s` and `b`, the thread in %r0 and its rank in %r1.
  std::string output;
};

std::vector<Protocol> Protocols();
Protocol ProtocolNamed(const std::string& name);

}  // namespace warpsmith
