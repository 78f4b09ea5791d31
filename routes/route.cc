#include "routes/route.h"

#include "support/text.h"

namespace warpsmith {

// A front end's baseline is -G, and the baseline of a -G build is an optimised one.
std::vector<Build> Route::Baselines(const Build& build) const {
  if (!build.has_front_end()) return {};
  const bool debug = build.level == Level::kDebug && !build.Has(BuildOption::kOptimisedDebug);
  return {build.At(debug ? Level::kO3 : Level::kDebug)};
}

absl::StatusOr<Toolchain> Route::FindPackage(const std::string& wanted) const {
  return absl::NotFoundError(Cat("found no ", wanted));
}

}  // namespace warpsmith
