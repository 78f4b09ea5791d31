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
  bool joined = false;      // It is the next field of the struct that the argument before it began.
  std::string recipe = {};  // If not empty, a short way to write `bytes`, as zeros:4096.

  bool has_buffer() const { return kind != kValue; }
  bool has_map() const { return kind >= kTensorMap; }
};

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t Volume(const Dim3& dim) { return uint64_t{dim[0]} * dim[1] * dim[2]; }

// Of the first three numbers; one that is missing is 1.
inline Dim3 ToDim3(const std::vector<int>& numbers) {
  Dim3 dim = {1, 1, 1};
  for (size_t i = 0; i < dim.size() && i < numbers.size(); ++i) dim[i] = numbers[i];
  return dim;
}

struct Launch {
  std::string kernel;
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  Dim3 cluster = {1, 1, 1};
  uint32_t shared_bytes = 0;
  std::vector<Argument> arguments;
  bool fresh_module = false;  // Its variables must start out as they are declared.
};

// Where an argument goes. Fields of a struct are aligned as in C.
struct Field {
  size_t argument = 0;
  size_t parameter = 0;
  int offset = 0;
  int size = 0;
};

// One for each argument but a kModuleMap.
std::vector<Field> FieldsOf(const Launch& launch);

}  // namespace warpsmith
