// What an op computes, for one thread and for many at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/numeric/value.h"

namespace warpsmith::ir {

struct Op;

inline constexpr int kMaxOperands = 4;

// One op's work in many threads whose operands have no open bit. Columns are indexed by thread.
struct Columns {
  std::span<const int> threads;
  std::array<const uint64_t*, kMaxOperands> operands = {};
  std::array<uint64_t, kMaxOperands> masks = {};  // 0 for an operand that the op does not have.
  uint64_t* results = nullptr;
  // Has room for all threads, and gets those whose result is open. Theirs is not written.
  int* open_threads = nullptr;

  // Gives how many threads are open.
  template <typename Function>
  int Apply(const Op& op, const Function& function) const {
    const Columns columns = *this;  // Or each result that is stored might change a mask.
    int open = 0;
    for (const int thread : columns.threads) {
      std::array<Value, kMaxOperands> in;
      for (int i = 0; i < kMaxOperands; ++i)
        in[i].bits = columns.operands[i][thread] & columns.masks[i];
      const Value result = function(op, in.data());
      if (result.open == 0) {
        columns.results[thread] = result.bits;
      } else {
        columns.open_threads[open++] = thread;
      }
    }
    return open;
  }
};

struct Meaning {
  // `in` holds the operands, each cut to its type's width. The result must fit the result type.
  using OfOne = Value (*)(const Op& op, const Value* in);
  using OfMany = int (*)(const Op& op, const Columns& columns);

  // NOLINTNEXTLINE(google-explicit-constructor): a row names a plain function.
  constexpr Meaning(OfOne one = nullptr, OfMany many = nullptr) : of_one(one), of_many(many) {}

  Value operator()(const Op& op, const Value* in) const { return of_one(op, in); }
  int operator()(const Op& op, const Columns& columns) const {
    return of_many != nullptr ? of_many(op, columns) : columns.Apply(op, of_one);
  }
  bool operator==(const Meaning&) const = default;

  OfOne of_one;
  OfMany of_many;
};

// The function, and a loop over threads into which it is inlined. For ops that are common and
// cheap.
template <Meaning::OfOne Function>
[[gnu::flatten]] int InlinedLoop(const Op& op, const Columns& columns) {
  return columns.Apply(op, [](const Op& same, const Value* in) { return Function(same, in); });
}
template <Meaning::OfOne Function>
inline constexpr Meaning kInlined = {Function, InlinedLoop<Function>};

}  // namespace warpsmith::ir
