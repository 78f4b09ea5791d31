// Logic on predicates, and their way into and out of the bits of an integer. A GPU has seven
// predicate registers, and instructions that move many at once.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

void AddPredicateLogic(Builder& builder);

}  // namespace warpsmith::generators
