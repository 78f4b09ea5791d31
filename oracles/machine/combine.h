// The arithmetic of atomics and reducing copies.
#pragma once

#include <optional>

#include "ir/ops/op.h"
#include "oracles/machine/machine.h"

namespace warpsmith {

// How a value is combined with the one in memory. With no reduction, it takes that one's place.
struct Combiner {
  static Combiner Of(Reduction reduction, Type type, bool flushes = false);
  bool is_possible() const { return op != nullptr || reduction >= Reduction::kInc; }

  const Op* op = nullptr;  // Null for inc and dec, and if there is none.
  Reduction reduction = Reduction::kNone;
  Type type = Type::kB32;
};

void CombineAt(const Machine::Place& place, const Combiner& combiner, const Value& operand);

// Gives the old value. With `compared`, it is a compare and swap.
Value ApplyAtomic(const MachineThread& thread, const Machine::Place& place,
                  const Combiner& combiner, const Value& operand,
                  const std::optional<Value>& compared);

}  // namespace warpsmith
