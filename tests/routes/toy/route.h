// A route that only the tests have. It shows all that a new route needs.
#pragma once

#include "routes/route.h"

namespace warpsmith::routes {

const Route& ToyRoute();

}  // namespace warpsmith::routes
