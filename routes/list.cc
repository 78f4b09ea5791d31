#include "routes/list.h"

namespace warpsmith::routes {

const std::vector<const Route*>& AllRoutes() {
  static const std::vector<const Route*> routes = ShippedRoutes();
  return routes;
}

}  // namespace warpsmith::routes
