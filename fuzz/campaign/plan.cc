#include "fuzz/campaign/plan.h"

#include <algorithm>
#include <numeric>

#include "support/bits.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// The route's place in the plan, and how many batches it has had before. The slowest route takes
// its share first, evenly spread, and the quickest gets what is left.
std::pair<size_t, int64_t> PlaceOf(const std::vector<const routes::Route*>& routes, int64_t batch) {
  std::vector<size_t> places(routes.size());
  std::iota(places.begin(), places.end(), 0);
  const auto percent = [&](size_t place) { return routes[place]->traits.percent_of_batches; };
  std::ranges::sort(places, {}, [&](size_t place) { return std::pair(percent(place), place); });
  for (const size_t place : std::span(places).first(places.size() - 1)) {
    const auto before = [&](int64_t number) { return ((percent(place) * number) + 99) / 100; };
    if (before(batch + 1) > before(batch)) return {place, before(batch)};
    batch -= before(batch);
  }
  return {places.back(), batch};
}

// What the toolchain is too old for is left out, so that its rightful refusal is no finding.
ir::FeatureRequest FeaturesFor(ir::FeatureRequest features, const runtime::Toolchain& toolchain,
                               const ir::Build& build, Random& random) {
  const bool cuda = build.language->has_cuda_headers;
  // Their software paths and libcu++'s headers take NVRTC several times as long, so few batches
  // have them.
  features.header_conversions = random.Percent(15) && cuda && toolchain.has_narrow_headers();
  features.library = random.Percent(features.required[ir::kTma] ? 25 : 8) && cuda &&
                     toolchain.release() >= 1208 && !toolchain.has_own_front_end() &&
                     !build.Has(ir::BuildOption::kCpp14);
  features.narrow_types = !cuda || toolchain.has_narrow_headers();
  features.parameter_maps = !cuda || toolchain.has_grid_constant;
  features.edited_maps = toolchain.edits_maps();
  if (!build.arch.Has(ir::Capability::kTma)) features.forbidden.set(ir::kTma);
  return features;
}

}  // namespace

absl::StatusOr<BatchSchedule> BatchSchedule::Make(const Plan& plan) {
  BatchSchedule schedule;
  schedule.plan_ = plan;
  for (const routes::Route* route : plan.routes) {
    std::vector<Lane>& lanes = schedule.lanes_.emplace_back();
    const ir::Language& language = route->traits.language;
    const size_t number =
        std::ranges::find(routes::AllRoutes(), route) - routes::AllRoutes().begin();
    absl::Status refused;
    for (size_t i = 0; i < plan.toolchains.size(); ++i) {
      const runtime::Toolchain& toolchain = plan.toolchains[i];
      // It has only a front end of its own, so it takes this route only if no other does.
      if (&language == &ir::kPtxLanguage && toolchain.has_own_front_end() &&
          (!lanes.empty() || i + 1 < plan.toolchains.size()))
        continue;
      ASSIGN_OR_RETURN(
          const ir::Build plain,
          routes::ParseBuild(plan.pinned, {.language = &language, .arch = plan.targets[0]}));
      const absl::Status supported = routes::Supports(toolchain, plain);
      refused.Update(supported);
      if (!supported.ok()) continue;
      std::vector<ir::Arch> targets = plan.targets;
      std::erase_if(targets, [&](const ir::Arch& arch) {
        return !toolchain.HasTarget(arch) ||
               (!arch.Has(ir::Capability::kTma) && plan.features.required[ir::kTma]) ||
               (route->traits.has_own_ptxas && arch != plan.targets[0]);
      });
      lanes.push_back({i,
                       plain,
                       {language, targets, DeriveSeed(~plan.seed, (2 * i) + number),
                        [toolchain](const ir::Build& build) {
                          return routes::Supports(toolchain, build).ok();
                        }}});
    }
    if (lanes.empty()) return refused;
  }
  return schedule;
}

Assignment BatchSchedule::At(int64_t batch) const {
  const auto [route, turn] = PlaceOf(plan_.routes, batch);
  const Lane& lane = lanes_[route][turn % lanes_[route].size()];
  const runtime::Toolchain& toolchain = plan_.toolchains[lane.toolchain];
  ir::Build build =
      routes::ParseBuild(plan_.pinned, lane.schedule.At(turn / std::ssize(lanes_[route])))
          .value_or(lane.plain);
  if (!routes::Supports(toolchain, build).ok()) build = lane.plain;
  if (build.has_front_end() && toolchain.always_fuses()) build.Set(ir::BuildOption::kFmad);
  Random random(DeriveSeed(plan_.seed, ~batch));
  Assignment assignment{plan_.seed,
                        batch,
                        lane.toolchain,
                        {build},
                        FeaturesFor(plan_.features, toolchain, build, random)};
  if (random.Below(10'000) >= plan_.baseline_share * 10'000) return assignment;
  for (const ir::Level level : {ir::Level::kO0, ir::Level::kDebug}) {
    // Each level of a front end's own ptxas costs a whole compile.
    if (level != build.level &&
        (level == ir::Level::kO0 ? !routes::RouteOf(build).traits.has_own_ptxas
                                 : build.has_front_end()))
      assignment.builds.push_back(build.At(level));
  }
  return assignment;
}

int64_t Shard::Batch(int64_t round) const {
  // Routes and builds go by the batch's number, so a fixed place would get the same ones each time.
  return (round * count) + ((index + Random(round).Below(count)) % count);
}

absl::StatusOr<Shard> ParseShard(const std::string& text) {
  constexpr uint64_t kMostShards = 100'000;
  if (text.empty()) return Shard{};
  const std::vector<std::string> parts = Split(text, '/');
  const uint64_t index = ParseUnsigned(parts[0]).value_or(UINT64_MAX);
  const uint64_t count = parts.size() == 2 ? ParseUnsigned(parts[1]).value_or(0) : 0;
  if (count == 0 || count > kMostShards || index > count)
    return BadInput("--shard: write it as I/N, with N up to ", kMostShards,
                    " and I from 0 to N-1, not ", Quoted(text));
  return Shard{static_cast<int64_t>(index % count), static_cast<int64_t>(count)};
}

}  // namespace warpsmith::fuzz
