#include "generators/generate.h"

#include "generators/casts.h"
#include "generators/control.h"
#include "generators/inputs.h"
#include "generators/memory.h"
#include "generators/tensors.h"
#include "generators/tma.h"

namespace warpsmith {
namespace {

constexpr int kInputSets = 3;

Features DrawFeatures(const FeatureRequest& request, Random& random) {
  Features features;
  const bool all = random.Percent(10);
  features[kTensors] = all || random.Percent(45);
  features[kCasts] = all || random.Percent(55);
  features[kTma] = all || random.Percent(12);
  features[kBranches] = all || random.Percent(65);
  return (features | request.required) & ~request.forbidden;
}

Program GenerateProgram(const FeatureRequest& request, const Arch& arch, Random& random) {
  const Features features = DrawFeatures(request, random);
  const bool headers = request.header_conversions && random.Percent(50);
  const Build target{.route = headers ? Route::kCuda : Route::kPtx, .arch = arch};
  Builder builder(random, Swarm::Draw(target, random), features);
  Program& program = builder.program();
  program.threads = random.Pick({64, 64, 64, 80, 96});
  program.input_bytes = program.output_bytes = 0;

  // Each feature gets one sure statement, between stretches of random ones.
  const int stretch = random.Between(2, 8);
  Scope scope{.may_exit = !features[kTma]};
  if (features[kTma]) {
    AddStatements(builder, scope, random.Below(4));
    AddTmaLoad(builder);
  }
  AddStatements(builder, scope, stretch);
  if (features[kCasts]) AddVectorCast(builder, random.Pick({2, 2, 3, 4, 4, 8}));
  if (features[kTensors]) AddTensorOp(builder);
  AddStatements(builder, scope, stretch);
  if (features[kBranches]) AddControl(builder, scope);
  AddStatements(builder, scope, stretch);
  if (features[kTma]) AddTmaStore(builder);
  scope.may_exit = true;
  AddStatements(builder, scope, stretch);
  StoreUnused(builder);

  program.body = builder.CloseBlock();
  program.input_bytes = RoundUp(std::max(program.input_bytes, 1), 16);
  program.output_bytes = RoundUp(std::max(program.output_bytes, 1), 16);
  return std::move(program);
}

}  // namespace

Case GenerateCase(uint64_t seed, const FeatureRequest& request, const Build& build) {
  Random random(seed);
  Case test{build, GenerateProgram(request, build.arch, random)};
  for (int i = 0; i < kInputSets; ++i) test.inputs.push_back(GenerateInputs(test.program, random));
  return test;
}

Build GenerateBuild(uint64_t seed, Route route, const Arch& arch) {
  Random random(seed);
  Build build{.route = route, .arch = arch};
  // Most builds that ship are -O3. -O0 and -G also run as baselines.
  if (random.Percent(50)) {
    build.level =
        random.Pick({Level::kO1, Level::kO1, Level::kO1, Level::kO2, Level::kO2, Level::kO2,
                     Level::kO0, Level::kFastMin, Level::kFastMin, Level::kFastMid, Level::kFastMid,
                     Level::kFastMax, route == Route::kCuda ? Level::kDebug : Level::kO0});
  }
  if (random.Percent(20)) build.max_registers = random.Pick({24, 24, 32, 40});
  return build;
}

}  // namespace warpsmith
