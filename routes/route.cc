#include "routes/route.h"

#include "support/text.h"

namespace warpsmith::routes {

// A front end's baseline is -G, and the baseline of a -G build is an optimised one.
std::vector<ir::Build> Route::Baselines(const ir::Build& build) const {
  if (!build.has_front_end()) return {};
  const bool debug =
      build.level == ir::Level::kDebug && !build.Has(ir::BuildOption::kOptimisedDebug);
  return {build.At(debug ? ir::Level::kO3 : ir::Level::kDebug)};
}

absl::StatusOr<runtime::Toolchain> Route::FindPackage(const std::string& wanted) const {
  return absl::NotFoundError(Cat("found no ", wanted));
}

}  // namespace warpsmith::routes
