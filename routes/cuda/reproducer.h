// A failure of CUDA C++ or of PTX as files that need only the compilers.
#pragma once

#include "routes/reproducer.h"

namespace warpsmith::routes {

// One file, for nvcc.
Reproducer NvccReproducer(const Reproduction& failure);
Reproducer OwnFrontEndReproducer(const Reproduction& failure);

// A comment with the title and the reproducer's commands.
std::string HeadingOf(const Reproduction& failure, const Reproducer& reproducer);
// The host code: one launch, and the check of its buffers. The kernel is in the same program, or
// else in the file that the macro CUBIN names.
std::string HarnessOf(const Reproduction& failure, bool loads_cubin = false);

}  // namespace warpsmith::routes
