// Values where arithmetic and conversions go wrong, mixed with ordinary ones.
#pragma once

#include "ir/numeric/type.h"
#include "support/random.h"

namespace warpsmith::ir {

uint64_t EdgeValue(Type type, Random& random);

uint64_t InEveryLane(Type type, uint64_t lane);

}  // namespace warpsmith::ir
