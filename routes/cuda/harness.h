// The host code of a reproducer: one launch, and the check of its buffers.
#pragma once

#include <string>

#include "routes/reproducer.h"

namespace warpsmith::routes {

std::string HarnessOf(const Reproduction& failure);

}  // namespace warpsmith::routes
