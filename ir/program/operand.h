// What statements read and write: views of variables, and places in memory.
#pragma once

#include <cstdint>
#include <vector>

namespace warpsmith::ir {

inline constexpr int kNoVariable = -1;

// offset + step * (variable % count), with a 32-bit scalar read as unsigned: a run-time number
// that is in range by construction.
struct Index {
  int offset = 0;
  int variable = kNoVariable;
  int count = 1;
  int step = 0;

  bool dynamic() const { return variable != kNoVariable; }
  int highest() const { return offset + (step * (count - 1)); }
  bool operator==(const Index&) const = default;
};

// A strided view of a variable, or a constant. An op may view a variable of another type of the
// same width, which is a bit cast.
struct Operand {
  int variable = kNoVariable;
  Index start = {};
  std::vector<int> strides = {};  // One for each dimension of the statement; none for a broadcast.
  uint64_t constant = 0;

  bool is_constant() const { return variable == kNoVariable; }
  static Operand Constant(uint64_t bits) { return {.constant = bits}; }
  bool operator==(const Operand&) const = default;
};

struct Guard {
  Operand predicate;
  bool negated = false;

  bool operator==(const Guard&) const = default;
};

enum class Space : uint8_t {
  kInput,    // This thread's input record.
  kUniform,  // Thread 0's input record, so that all threads read one address.
  kOutput,   // This thread's output record.
  kTile,     // A thread's slice of a tile in shared memory.
  kTensor,   // A tensor with no map, for atomics.
};

struct MemoryAddress {
  Space space = Space::kInput;
  int number = 0;  // Of the tile or tensor.
  Index at = {};   // In bytes.
  // Whose slice it is: the thread so many further on, in the block so many further on in the
  // cluster.
  Index peer = {};
  Index rank = {};
  bool absolute = false;  // `peer` is a thread's number, not a distance.

  bool operator==(const MemoryAddress&) const = default;
};

int ElementsIn(const std::vector<int>& shape);

// The element of `operand` at the `step`th point of `shape`, leaving out a run-time start.
int ElementAt(const Operand& operand, const std::vector<int>& shape, int step);

// That element as a view of its own.
Operand ElementOf(Operand view, const std::vector<int>& shape, int step);

// The `number`th register of a collective's operand or target.
inline int FragmentElement(const Operand& view, int number) { return ElementAt(view, {1}, number); }

}  // namespace warpsmith::ir
