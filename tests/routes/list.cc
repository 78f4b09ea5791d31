// In the place of routes/list.cc.

#include "routes/list.h"

#include "tests/routes/toy/route.h"

namespace warpsmith::routes {

const std::vector<const Route*>& AllRoutes() {
  static const std::vector<const Route*> routes = [] {
    std::vector<const Route*> list = ShippedRoutes();
    list.push_back(&ToyRoute());
    return list;
  }();
  return routes;
}

}  // namespace warpsmith::routes
