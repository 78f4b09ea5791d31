// Values that share a register: packing them, taking one out, and replacing one in place.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

void AddLaneOp(Builder& builder);

// A few wide registers, as a front end keeps short vectors in. Later blocks fill their lanes.
void AddWideRegisters(Builder& builder);

}  // namespace warpsmith::generators
