// One launch of a kernel: its geometry and its arguments. The emulator and the GPU take the same.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "ir/bits.h"
#include "ir/type.h"

namespace warpsmith {

// A dense tensor in global memory, and the box that one TMA copy moves. Innermost dimension first.
struct TensorShape {
  Type element = Type::kU8;
  std::vector<int> extents;
  std::vector<int> box;

  int64_t bytes() const;
  int64_t box_bytes() const;
  bool operator==(const TensorShape&) const = default;
};

// The rules of cuTensorMapEncodeTiled.
absl::Status CheckTensorShape(const TensorShape& shape);

inline constexpr int kTensorMapBytes = 128;

struct Argument {
  enum Kind : uint8_t {
    kValue,      // `bytes` is the parameter itself.
    kBuffer,     // The parameter points to a buffer that starts out as `bytes`.
    kTensorMap,  // The parameter is a descriptor of `tensor` over such a buffer.
  };

  Kind kind = kValue;
  Bytes bytes;
  TensorShape tensor = {};

  bool has_buffer() const { return kind != kValue; }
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
