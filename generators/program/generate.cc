#include "generators/program/generate.h"

#include <algorithm>

#include "generators/program/arithmetic/casts.h"
#include "generators/program/arithmetic/lanes.h"
#include "generators/program/arithmetic/tensors.h"
#include "generators/program/control.h"
#include "generators/program/cooperation/cooperation.h"
#include "generators/program/cooperation/requantise.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/inputs.h"
#include "generators/program/memory.h"
#include "ir/program/sharing.h"

namespace warpsmith {
namespace {

Features DrawFeatures(const FeatureRequest& request, const Build& build, Random& random) {
  Features features;
  const bool all = random.Percent(10);
  features[kTensors] = all || random.Percent(45);
  features[kCasts] = all || random.Percent(55);
  features[kTma] = all || random.Percent(12);
  features[kBranches] = all || random.Percent(65);
  features[kCooperation] = random.Percent((features | request.required)[kTma] ? 30 : 10);
  features[kCalls] = random.Percent(build.links() ? 80 : 12);
  if (!build.language->has_cooperation) features.reset(kCooperation);
  return (features | request.required) & ~request.forbidden;
}

void DrawGeometry(Builder& builder) {
  Random& random = builder.random();
  Program& program = builder.program();
  program.threads = random.Pick({64, 64, 64, 80, 96});
  if (!builder.Has(kTma) && !builder.Has(kCooperation)) return;
  if (builder.build.language->has_tma_atom != nullptr)
    program.threads = RoundUp(program.threads, kWarpSize);
  if (builder.Has(kCooperation)) program.threads = random.Pick({32, 64, 64, 96});
  if (builder.Has(kCooperation) &&
      std::ranges::count(builder.swarm().cooperation, Cooperation::kWgmma) > 0)
    program.threads = random.Pick({128, 128, 128, 160, 160, 256});
  if (random.Percent(75)) return;
  program.blocks = program.threads > 96 ? 2 : random.Pick({2, 2, 3, 4});
  if (builder.swarm().target.arch.Has(Capability::kClusters) && random.Percent(70))
    program.cluster = program.blocks == 4 ? random.Pick({2, 4}) : program.blocks;
}

Program GenerateProgram(const FeatureRequest& request, const Build& build, Random& random) {
  const Features features = DrawFeatures(request, build, random);
  // Those have no inline PTX, which is how a result stays exact whatever the options.
  const bool headers =
      request.header_conversions && !build.Allows(BuildOption::kFtz) && random.Percent(50);
  Build target = build;
  target.language = headers ? &kCudaLanguage : &kPtxLanguage;
  Builder builder(random, Swarm::Draw(target, request.narrow_types, random), features);
  builder.build = build;
  Program& program = builder.program();
  DrawGeometry(builder);
  builder.request = request;
  program.input_bytes = program.output_bytes = 0;

  // Each feature gets one sure statement, between stretches of random ones.
  const bool together = features[kTma] || features[kCooperation];
  const int stretch = random.Between(2, together ? 5 : 8);
  Scope scope{.may_exit = !together};
  if (!together) builder.company = Company::kUnknown;
  const int held =
      features[kCooperation] && random.Percent(10) ? HoldRegisters(builder) : kNoVariable;
  if (builder.swarm().lane_percent > 0) AddWideRegisters(builder);
  const bool requantises =
      features[kTma] && features[kCasts] && features[kTensors] && random.Percent(50);
  if (requantises) {
    AddRequantise(builder, scope);
  } else if (features[kTma]) {
    AddLoad(builder, scope, Engine::kTensorMap);
  }
  AddStatements(builder, scope, stretch);
  if (features[kCooperation]) AddCooperation(builder, scope);
  if (features[kCasts]) AddVectorCast(builder, random.Pick({2, 2, 3, 4, 4, 8}));
  if (features[kTensors]) AddTensorOp(builder);
  AddStatements(builder, scope, stretch);
  if (features[kBranches]) AddControl(builder, scope);
  if (features[kCooperation]) AddWarpCollective(builder);
  if (features[kCalls]) AddCall(builder, scope);
  AddStatements(builder, scope, stretch);
  if (features[kTma] && !requantises && HasRoom(builder) && random.Percent(75))
    AddStore(builder, Engine::kTensorMap);
  ReportScratchTiles(builder);
  if (held != kNoVariable) ReleaseRegisters(builder, held);
  scope.may_exit = true;
  builder.company = Company::kUnknown;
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
  return WithInputs({build, GenerateProgram(request, build, random)}, random);
}

}  // namespace warpsmith
