// One launch of a kernel: its geometry and its arguments. The emulator and the GPU take the same.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/bits.h"
#include "ir/tensor_map.h"

namespace warpsmith {

struct Argument {
  enum Kind : uint8_t {
    kValue,      // `bytes` is the parameter itself.
    kBuffer,     // The parameter points to a buffer that starts out as `bytes`.
    kTensorMap,  // The parameter is a descriptor of `tensor` over such a buffer.
    kGlobalMap,  // It points to that descriptor, in global memory.
    kModuleMap,  // It is no parameter: the descriptor goes in the module's variable `symbol`.
  };

  Kind kind = kValue;
  Bytes bytes;
  TensorShape tensor = {};
  std::string symbol = {};

  bool has_buffer() const { return kind != kValue; }
  bool has_map() const { return kind >= kTensorMap; }
};

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t Volume(const Dim3& dim) { return uint64_t{dim[0]} * dim[1] * dim[2]; }

struct Launch {
  std::string kernel;
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  Dim3 cluster = {1, 1, 1};
  uint32_t shared_bytes = 0;
  std::vector<Argument> arguments;
};

}  // namespace warpsmith
