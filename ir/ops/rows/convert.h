// The meaning of every conversion op: one Conversion, applied to each of its lanes.
#pragma once

#include "ir/ops/op.h"

namespace warpsmith::ir {

// Fills in op.conversion and op.lanes from the op's types and modifiers. `first` is the first type
// in its name.
void PlanConversion(Type first, Op& op);

Value Convert(const Op& op, const Value* in);
int ConvertColumns(const Op& op, const Columns& columns);

}  // namespace warpsmith::ir
