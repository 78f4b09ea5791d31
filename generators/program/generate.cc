#include "generators/program/generate.h"

#include <algorithm>

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/control.h"
#include "generators/program/cooperation/cooperation.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/inputs.h"
#include "generators/program/memory.h"
#include "generators/program/tiles/generate_tiles.h"
#include "ir/program/sharing.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

ir::Features DrawFeatures(const ir::FeatureRequest& request, const ir::Build& build,
                          Random& random) {
  ir::Features features;
  const bool all = random.Percent(10);
  features[ir::kTensors] = all || random.Percent(45);
  features[ir::kCasts] = all || random.Percent(55);
  features[ir::kTma] = all || random.Percent(12);
  features[ir::kBranches] = all || random.Percent(65);
  features[ir::kCooperation] = random.Percent((features | request.required)[ir::kTma] ? 30 : 10);
  features[ir::kCalls] = random.Percent(build.links() ? 80 : 12);
  features &= ~FeaturesLackedBy(*build.language);
  return (features | request.required) & ~request.forbidden;
}

void DrawGeometry(Builder& builder) {
  Random& random = builder.random();
  ir::Program& program = builder.program();
  program.threads = random.Pick({32, 32, 32, 40, 64});
  if (!builder.Has(ir::kTma) && !builder.Has(ir::kCooperation)) return;
  program.threads = random.Pick({64, 64, 64, 80, 96});
  if (builder.build.language->has_tma_atom != nullptr)
    program.threads = RoundUp(program.threads, ir::kWarpSize);
  if (builder.Has(ir::kCooperation)) program.threads = random.Pick({32, 64, 64, 96});
  if (builder.Has(ir::kCooperation) &&
      std::ranges::count(builder.swarm().cooperation, Cooperation::kWgmma) > 0)
    program.threads = random.Pick({128, 128, 128, 160, 160, 256});
  if (random.Percent(75)) return;
  program.blocks = program.threads > 96 ? 2 : random.Pick({2, 2, 3, 4});
  if (builder.swarm().target.arch.Has(ir::Capability::kClusters) && random.Percent(70))
    program.cluster = program.blocks == 4 ? random.Pick({2, 4}) : program.blocks;
}

std::pair<ir::Features, Swarm> DrawOutline(const ir::FeatureRequest& request,
                                           const ir::Build& build, Random& random) {
  constexpr int kDeepPercent = 30;
  constexpr int kBroadPercent = 40;
  ir::Features features = DrawFeatures(request, build, random);
  // Those have no inline PTX, which is how a result stays exact whatever the options.
  const bool headers =
      request.header_conversions && !build.Allows(ir::BuildOption::kFtz) && random.Percent(50);
  ir::Build target = build;
  target.language = headers ? &ir::kCudaLanguage : &ir::kPtxLanguage;
  Swarm swarm = Swarm::Draw(target, request.narrow_types, *build.language, random);
  if (request.required[ir::kCasts] || request.required[ir::kTensors] || features[ir::kTma])
    return {features, std::move(swarm)};
  const int shape = random.Below(100);
  if (shape < kDeepPercent) {
    swarm.Deepen(random);
  } else if (shape < kDeepPercent + kBroadPercent && !build.language->keeps_to_spelled_ops) {
    swarm.Broaden(random);
  }
  if (swarm.shape != Swarm::kMixed) features.reset(ir::kCasts).reset(ir::kTensors);
  return {features, std::move(swarm)};
}

ir::Program GenerateProgram(const ir::FeatureRequest& request, const ir::Build& build,
                            Random& random) {
  auto [features, swarm] = DrawOutline(request, build, random);
  Builder builder(random, std::move(swarm), features);
  builder.build = build;
  ir::Program& program = builder.program();
  DrawGeometry(builder);
  builder.request = request;
  program.input_bytes = program.output_bytes = 0;

  // Each feature gets one sure statement, between stretches of random ones.
  const bool together = features[ir::kTma] || features[ir::kCooperation];
  const int stretch = random.Between(2, together ? 5 : 8) *
                      (together ? std::min(builder.swarm().size, 2) : builder.swarm().size);
  Scope scope{.may_exit = !together};
  if (!together) builder.company = ir::Company::kUnknown;
  const int held =
      features[ir::kCooperation] && random.Percent(10) ? HoldRegisters(builder) : ir::kNoVariable;
  if (builder.swarm().lane_percent > 0) AddWideRegisters(builder);
  const bool requantises =
      features[ir::kTma] && features[ir::kCasts] && features[ir::kTensors] && random.Percent(50);
  if (requantises) {
    AddRequantise(builder, scope);
  } else if (features[ir::kTma]) {
    AddLoad(builder, scope, Engine::kTensorMap);
  }
  AddStatements(builder, scope, stretch);
  if (features[ir::kCooperation]) AddCooperation(builder, scope);
  if (features[ir::kCasts]) AddVectorCast(builder, random.Pick({2, 2, 3, 4, 4, 8}));
  if (features[ir::kTensors]) AddTensorOp(builder);
  AddStatements(builder, scope, stretch);
  if (features[ir::kBranches]) AddControl(builder, scope);
  if (features[ir::kCooperation]) AddWarpCollective(builder);
  if (features[ir::kCalls]) AddCall(builder, scope);
  AddStatements(builder, scope, stretch);
  if (features[ir::kTma] && !requantises && HasRoom(builder) && random.Percent(75))
    AddStore(builder, Engine::kTensorMap);
  ReportScratchTiles(builder);
  if (held != ir::kNoVariable) ReleaseRegisters(builder, held);
  scope.may_exit = true;
  builder.company = ir::Company::kUnknown;
  AddStatements(builder, scope, stretch);
  StoreUnused(builder);

  program.body = builder.CloseBlock();
  program.input_bytes = RoundUp(std::max(program.input_bytes, 1), 16);
  program.output_bytes = RoundUp(std::max(program.output_bytes, 1), program.OutputAlignment());
  return std::move(program);
}

}  // namespace

ir::Case GenerateCase(uint64_t seed, const ir::FeatureRequest& request, const ir::Build& build) {
  Random random(seed);
  if (build.language->threads_of_tiles != nullptr) return GenerateTileCase(request, build, random);
  return WithInputs({build, GenerateProgram(request, build, random)}, random);
}

std::vector<std::string> TraitsOf(uint64_t seed, const ir::FeatureRequest& request,
                                  const ir::Build& build) {
  if (build.language->threads_of_tiles != nullptr) return {};
  Random random(seed);
  const auto [features, swarm] = DrawOutline(request, build, random);
  std::vector<std::string> traits = swarm.Traits();
  for (size_t i = 0; i < features.size(); ++i)
    traits.push_back(Cat(ir::kFeatureNames[i], features[i] ? "=yes" : "=no"));
  return traits;
}

}  // namespace warpsmith::generators
