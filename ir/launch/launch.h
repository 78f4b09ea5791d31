// One launch of a kernel: its geometry and its arguments. The emulator and the GPU take the same.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/launch/tensor_map.h"
#include "support/bits.h"

namespace warpsmith::ir {

struct Argument {
  enum Kind : uint8_t {
    kValue,       // `bytes` is the parameter itself.
    kBuffer,      // The parameter points to a buffer that starts out as `bytes`.
    kTensorMap,   // The parameter is a descriptor of `tensor` over such a buffer.
    kGlobalMap,   // It points to that descriptor, in global memory.
    kModuleMap,   // It is no parameter: the descriptor goes in the module's variable `symbol`.
    kModuleData,  // Nor is this: `bytes` go in that variable.
  };

  Kind kind = kValue;
  Bytes bytes;
  TensorShape tensor = {};
  std::string symbol = {};
  bool joined = false;      // It is the next field of the struct that the argument before it began.
  std::string recipe = {};  // If not empty, a short way to write `bytes`, as zeros:4096.
  // Of a table of pointers. The buffer starts with a pointer to each of these equal parts of its
  // rest.
  int rows = 0;

  bool has_buffer() const { return kind != kValue && kind != kModuleData; }
  bool has_map() const { return has_buffer() && kind != kBuffer; }
  bool is_parameter() const { return kind < kModuleMap; }
  // What the buffer starts with when it lies at `address`.
  Bytes Table(uint64_t address) const;
  bool operator==(const Argument&) const = default;
};

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t Volume(const Dim3& dim) { return uint64_t{dim[0]} * dim[1] * dim[2]; }

// Of the first three numbers; one that is missing is 1.
inline Dim3 ToDim3(const std::vector<int>& numbers) {
  Dim3 dim = {1, 1, 1};
  for (size_t i = 0; i < dim.size() && i < numbers.size(); ++i) dim[i] = numbers[i];
  return dim;
}

// A variable of the module in global memory, as a __device__ one is.
struct ModuleVariable {
  std::string name;
  size_t bytes = 0;

  bool operator==(const ModuleVariable&) const = default;
};

// How much of the order of printed text is the kernel's own choice. Threads print in any order.
enum class PrintOrder : uint8_t {
  kFixed,       // One thread prints.
  kAnyLines,    // Each call of printf ends its line.
  kAnyLetters,  // The text of several threads may mix within a line.
};

// Its outputs are, in this order: the buffer of each argument that has one, each of `variables`,
// and the text that it prints, if `printed_bytes` is not 0.
struct Launch {
  std::string kernel;
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  Dim3 cluster = {1, 1, 1};
  uint32_t shared_bytes = 0;
  std::vector<Argument> arguments;
  bool fresh_module = false;  // Its variables must start out as they are declared.
  // The output of one that a build's module lacks is empty.
  std::vector<ModuleVariable> variables = {};
  size_t printed_bytes = 0;
  PrintOrder print_order = PrintOrder::kFixed;
  // If not 0, its reference is what this many executions agree on, and an interpreter makes one
  // choice where the result is left to the chip. See oracles/ptx_emulator/samples.h.
  int samples = 0;

  size_t buffer_count() const;
  // As "buffer 0", "variable total" or "the printed text".
  std::string OutputName(size_t output) const;
  // The output for `text`: sorted as far as its order is open, and cut or filled with zeros.
  Bytes PrintedOutput(std::string text) const;
  bool operator==(const Launch&) const = default;
};

// Where an argument goes. Fields of a struct are aligned as in C.
struct Field {
  size_t argument = 0;
  size_t parameter = 0;
  int offset = 0;
  int size = 0;
};

// One for each argument that is a parameter.
std::vector<Field> FieldsOf(const Launch& launch);

}  // namespace warpsmith::ir
