// Tensor maps on the device: reaching them, and making edited ones.
#pragma once

#include "generators/lower/code.h"

namespace warpsmith::generators {

// The generic address of the tensor's map.
ir::Operand MapAddress(Code& code, int tensor);
void PrefetchMap(Code& code, int tensor);

// For the start of the kernel, with a barrier between the two. The first says whether it made any.
bool EditMaps(Code& code);
void AcquireMaps(Code& code);

}  // namespace warpsmith::generators
