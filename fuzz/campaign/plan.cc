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

absl::StatusOr<BatchSchedule::Lane> BatchSchedule::MakeLane(const routes::Route& route,
                                                            size_t toolchain,
                                                            std::vector<ir::Arch> targets,
                                                            uint64_t seed) const {
  const runtime::Toolchain& tools = plan_.toolchains[toolchain];
  const ir::Language& language = route.traits.language;
  ASSIGN_OR_RETURN(ir::Build plain,
                   routes::ParseBuild(plan_.pinned, {.language = &language, .arch = targets[0]}));
  plain = routes::Fitted(tools, plain);
  RETURN_IF_ERROR(routes::Supports(tools, plain));
  std::erase_if(targets, [&](const ir::Arch& arch) {
    return !tools.HasTarget(arch) || (route.traits.has_own_ptxas && arch != plain.arch);
  });
  const auto supported = [tools](const ir::Build& build) {
    return routes::Supports(tools, routes::Fitted(tools, build)).ok();
  };
  return Lane{toolchain, plain, {language, targets, seed, supported, plan_.roams}};
}

absl::StatusOr<BatchSchedule> BatchSchedule::Make(const Plan& plan) {
  constexpr size_t kSeedsOfATarget = 1 << 16;
  BatchSchedule schedule;
  schedule.plan_ = plan;
  std::vector<std::vector<ir::Arch>> groups;  // The targets of each lane of one toolchain.
  for (const ir::Arch& arch : plan.targets) {
    if (!arch.Has(ir::Capability::kTma) && plan.features.required[ir::kTma]) continue;
    if (groups.empty() || plan.shares_targets_evenly) groups.emplace_back();
    groups.back().push_back(arch);
  }
  for (const routes::Route* route : plan.routes) {
    std::vector<Lane>& lanes = schedule.lanes_.emplace_back();
    const size_t number =
        std::ranges::find(routes::AllRoutes(), route) - routes::AllRoutes().begin();
    absl::Status refused = Require(!groups.empty(), "no target has those features");
    for (size_t i = 0; i < plan.toolchains.size(); ++i) {
      // It has only a front end of its own, so it takes this route only if no other does.
      if (route == &routes::PtxRoute() && plan.toolchains[i].has_own_front_end() &&
          (!lanes.empty() || i + 1 < plan.toolchains.size()))
        continue;
      for (size_t group = 0; group < groups.size(); ++group) {
        const uint64_t seed = DeriveSeed(~plan.seed, (2 * i) + number + (group * kSeedsOfATarget));
        absl::StatusOr<Lane> lane = schedule.MakeLane(*route, i, groups[group], seed);
        refused.Update(lane.status());
        if (lane.ok()) lanes.push_back(*std::move(lane));
      }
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
  build = routes::Fitted(toolchain, build);
  if (!routes::Supports(toolchain, build).ok()) build = lane.plain;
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

Assignment BatchSchedule::At(int64_t batch, const Budget& budget) const {
  constexpr uint64_t kBatchesToDrawFrom = 1 << 30;
  const Assignment own = At(batch);
  const uint64_t own_seed = DeriveSeed(plan_.seed, batch);
  const auto draw = [&](uint64_t seed) {
    if (seed == own_seed) return own;
    const Assignment other = At(static_cast<int64_t>(seed % kBatchesToDrawFrom));
    return other.toolchain == own.toolchain ? other : own;
  };
  Assignment chosen =
      draw(budget.Choose(own_seed, [&](uint64_t seed) { return draw(seed).traits(); }));
  chosen.batch = batch;
  return chosen;
}

Traits Assignment::traits() const {
  const ir::Build& build = builds[0];
  return {Cat("route=", build.language->name), Cat("target=", build.arch.name()),
          Cat("level=", Name(build.level))};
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
