// The arithmetic of atomics and reducing copies.
#pragma once

#include <optional>

#include "ir/ops/op.h"
#include "oracles/machine/machine.h"

namespace warpsmith::oracles {

// How a value is combined with the one in memory. With no reduction, it takes that one's place.
struct Combiner {
  static Combiner Of(ir::Reduction reduction, ir::Type type, bool flushes = false);
  bool is_possible() const { return op != nullptr || reduction >= ir::Reduction::kInc; }

  const ir::Op* op = nullptr;  // Null for inc and dec, and if there is none.
  ir::Reduction reduction = ir::Reduction::kNone;
  ir::Type type = ir::Type::kB32;
};

void CombineAt(const Machine::Place& place, const Combiner& combiner, const ir::Value& operand);

// Gives the old value. With `compared`, it is a compare and swap.
ir::Value ApplyAtomic(const MachineThread& thread, const Machine::Place& place,
                      const Combiner& combiner, const ir::Value& operand,
                      const std::optional<ir::Value>& compared);

}  // namespace warpsmith::oracles
