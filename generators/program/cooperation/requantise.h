// The path of a real low-precision kernel: a TMA load into a swizzled tile, fragments into
// registers, a masked dequantise, arithmetic, a quantise and a TMA store.
#pragma once

#include "generators/program/control.h"

namespace warpsmith::generators {

void AddRequantise(Builder& builder, const Scope& scope);

}  // namespace warpsmith::generators
