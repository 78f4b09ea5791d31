// Vector casts, element by element or through packed conversions, and bit casts of tensors.
#pragma once

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/builder.h"

namespace warpsmith::generators {

// Converts `count` elements; 0 leaves the number to chance.
void AddVectorCast(Builder& builder, int count = 0);

// Two to four conversions of one value: round trips and double rounding.
void AddConversionChain(Builder& builder);

// Quantises a block by a ue8m0 scale made from its largest value, where the target can.
void AddBlockScaling(Builder& builder);

// Reads the bytes of a tensor as another element type, which packs or unpacks.
void AddRecast(Builder& builder);

// An op that takes a `type` that the swarm has no use for to one that it has.
OpChoice Bridge(Builder& builder, ir::Type type);

}  // namespace warpsmith::generators
