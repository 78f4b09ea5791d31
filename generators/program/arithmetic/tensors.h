// Statements over register tensors: maps on slices, reductions and partial updates.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

// A tensor that is loaded, or gathered from the kernel's scalars.
int NewTensor(Builder& builder, ir::Type type, int size);

void AddTensorOp(Builder& builder);

}  // namespace warpsmith::generators
