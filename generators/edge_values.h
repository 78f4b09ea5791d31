// Values where arithmetic and conversions go wrong, mixed with ordinary ones.
#pragma once

#include "generators/random.h"
#include "ir/type.h"

namespace warpsmith {

uint64_t EdgeValue(Type type, Random& random);

}  // namespace warpsmith
