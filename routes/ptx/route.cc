// The ptx route, which has no front end.

#include "routes/cuda/reproducer.h"
#include "routes/list.h"
#include "routes/ptx/print.h"

namespace warpsmith::routes {
namespace {

class Ptx : public Route {
 public:
  Ptx() : Route({ir::kPtxLanguage}) {}

  std::string Print(Programs programs, const ir::Build& build) const override {
    return EmitPtx(programs, build);
  }
  Reproducer MakeReproducer(const Reproduction& failure) const override {
    return NvccReproducer(failure);
  }
};

}  // namespace

const Route& PtxRoute() {
  static const Ptx route;
  return route;
}

}  // namespace warpsmith::routes
