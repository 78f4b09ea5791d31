// A failure of CuTe DSL as Python files that need only the DSL's own wheel.
#pragma once

#include "routes/reproducer.h"

namespace warpsmith::routes {

Reproducer CuteReproducer(const Reproduction& failure);

}  // namespace warpsmith::routes
