// Tensor-core statements, on values so small that their sums are exact.
#pragma once

#include "generators/program/control.h"

namespace warpsmith::generators {

// (bits & keep) | set makes each `type` in a word one of 0.5, 0.75, 1 and 1.5, with its sign.
struct Narrowing {
  uint64_t keep;
  uint64_t set;
};
Narrowing NarrowingOf(ir::Type type);

// An ldmatrix, stmatrix or movmatrix.
void AddMatrixMove(Builder& builder, int tile);
void AddMma(Builder& builder);
// With the tile that it reads, which threads fill or a copy loads.
void AddWgmma(Builder& builder, const Scope& scope);

}  // namespace warpsmith::generators
