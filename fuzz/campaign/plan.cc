#include "fuzz/campaign/plan.h"

#include <algorithm>

#include "support/random.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

// The route's place in the plan, and how many batches it has had before. NVRTC takes several times
// as long as ptxas, so with both routes three batches in ten take half of the time. CuTe DSL takes
// longer still, and beside another route has one batch in twenty.
std::pair<size_t, int64_t> RouteOf(std::vector<Route> routes, int64_t batch) {
  constexpr int64_t kCuteEvery = 20;
  const std::vector<Route> all = routes;
  const auto place = [&](Route route) {
    return static_cast<size_t>(std::ranges::find(all, route) - all.begin());
  };
  if (routes.size() > 1 && std::erase(routes, Route::kCute) > 0) {
    if (batch % kCuteEvery == 0) return {place(Route::kCute), batch / kCuteEvery};
    batch -= (batch / kCuteEvery) + 1;
  }
  if (routes.size() == 1) return {place(routes[0]), batch};
  const auto cuda_before = [](int64_t number) { return ((3 * number) + 9) / 10; };
  const bool cuda = cuda_before(batch + 1) > cuda_before(batch);
  return {place(cuda ? Route::kCuda : Route::kPtx),
          cuda ? cuda_before(batch) : batch - cuda_before(batch)};
}

// What the toolchain is too old for is left out, so that its rightful refusal is no finding.
FeatureRequest FeaturesFor(FeatureRequest features, const Toolchain& toolchain, const Build& build,
                           Random& random) {
  const bool cuda = build.route == Route::kCuda;
  // Their software paths and libcu++'s headers take NVRTC several times as long, so few batches
  // have them.
  features.header_conversions = random.Percent(15) && cuda && toolchain.has_narrow_headers();
  features.library = random.Percent(features.required[kTma] ? 25 : 8) && cuda &&
                     toolchain.release() >= 1208 && !toolchain.has_own_front_end() &&
                     !build.Has(BuildOption::kCpp14);
  features.narrow_types = !cuda || toolchain.has_narrow_headers();
  features.parameter_maps = !cuda || toolchain.has_grid_constant;
  features.edited_maps = toolchain.edits_maps();
  if (build.arch.number < 90) features.forbidden.set(kTma);
  return features;
}

}  // namespace

absl::StatusOr<BatchSchedule> BatchSchedule::Make(const Plan& plan) {
  BatchSchedule schedule;
  schedule.plan_ = plan;
  for (const Route route : plan.routes) {
    std::vector<Hand>& hands = schedule.hands_.emplace_back();
    absl::Status refused;
    for (size_t i = 0; i < plan.toolchains.size(); ++i) {
      const Toolchain& toolchain = plan.toolchains[i];
      // It has only a front end of its own, so it takes this route only if no other does.
      if (route == Route::kPtx && toolchain.has_own_front_end() &&
          (!hands.empty() || i + 1 < plan.toolchains.size()))
        continue;
      ASSIGN_OR_RETURN(const Build plain,
                       ParseBuild(plan.pinned, {.route = route, .arch = plan.targets[0]}));
      const absl::Status supported = toolchain.Supports(plain);
      refused.Update(supported);
      if (!supported.ok()) continue;
      std::vector<Arch> targets = plan.targets;
      std::erase_if(targets, [&](const Arch& arch) {
        // Each target of the DSL needs workers of its own.
        return !toolchain.HasTarget(arch) || (arch.number < 90 && plan.features.required[kTma]) ||
               (route == Route::kCute && arch != plan.targets[0]);
      });
      hands.push_back(
          {i,
           plain,
           {route, targets, DeriveSeed(~plan.seed, (2 * i) + static_cast<size_t>(route)),
            [toolchain](const Build& build) { return toolchain.Supports(build).ok(); }}});
    }
    if (hands.empty()) return refused;
  }
  return schedule;
}

Assignment BatchSchedule::At(int64_t batch) const {
  const auto [route, turn] = RouteOf(plan_.routes, batch);
  const Hand& hand = hands_[route][turn % hands_[route].size()];
  const Toolchain& toolchain = plan_.toolchains[hand.toolchain];
  Build build = ParseBuild(plan_.pinned, hand.schedule.At(turn / std::ssize(hands_[route])))
                    .value_or(hand.plain);
  if (!toolchain.Supports(build).ok()) build = hand.plain;
  if (build.route == Route::kCuda && toolchain.always_fuses()) build.Set(BuildOption::kFmad);
  Random random(DeriveSeed(plan_.seed, ~batch));
  Assignment assignment{plan_.seed,
                        batch,
                        hand.toolchain,
                        {build},
                        FeaturesFor(plan_.features, toolchain, build, random)};
  if (random.Below(10'000) >= plan_.baseline_share * 10'000) return assignment;
  for (const Level level : {Level::kO0, Level::kDebug}) {
    // The DSL is slow, so it has only one baseline.
    if (level != build.level &&
        (level == Level::kO0 ? build.route != Route::kCute : build.has_front_end()))
      assignment.builds.push_back(build.At(level, build.route));
  }
  return assignment;
}

}  // namespace warpsmith
