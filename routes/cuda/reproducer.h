// A failure of CUDA C++ or of PTX as one file that needs only nvcc.
#pragma once

#include "routes/reproducer.h"

namespace warpsmith::routes {

Reproducer NvccReproducer(const Reproduction& failure);
// Its host code: one launch, and the check of its buffers.
std::string HarnessOf(const Reproduction& failure);

}  // namespace warpsmith::routes
