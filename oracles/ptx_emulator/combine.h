// The arithmetic of atomics and reducing copies.
#pragma once

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

// The op that combines two values of `type`. Null for inc and dec, and if there is none.
const Op* CombiningOp(Reduction reduction, Type type, bool flushes);

// Changes the value at `place`, and gives the old one. `op` is as CombiningOp gives it.
Value CombineAt(const Machine::Place& place, Reduction reduction, Type type, const Op* op,
                const Value& operand);

void RunAtomic(Machine& machine, const Step& step, int thread);

}  // namespace warpsmith
