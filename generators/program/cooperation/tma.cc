#include "generators/program/cooperation/tma.h"

#include "generators/program/cooperation/tiles.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"

namespace warpsmith {
namespace {

bool HasWholeWarps(Builder& builder) { return builder.program().threads % kWarpSize == 0; }

void DrawCommonOptions(Builder& builder, Statement& copy) {
  Random& random = builder.random();
  if (copy.kind != Statement::kAsyncLoad && HasWholeWarps(builder) &&
      (random.Percent(45) || builder.build.route == Route::kCute))
    copy.Set(Option::kElect);
  // ptxas often turns a cp.async with a policy into an illegal instruction.
  if (random.Percent(30) &&
      (copy.kind != Statement::kAsyncLoad || (builder.request.faults && random.Percent(10))))
    copy.Set(random.Pick({Option::kLiteralPolicy, Option::kRuntimePolicy, Option::kCreatedPolicy}));
  if (builder.request.library) copy.Set(Option::kLibrary);
}

void DrawPieces(Builder& builder, Statement& load) {
  Random& random = builder.random();
  const int slice = builder.program().tiles[load.tile].slice;
  load.width = std::min(slice, random.Pick({4, 8, 16, 16}));
  if (slice > 4 * load.width) load.width = kChunkBytes;
  if (random.Percent(30)) load.Set(Option::kMbarrier);
  if (random.Percent(50)) return;
  load.kept = Index{random.Below(load.width + 1)};
  if (random.Percent(70))
    load.kept = random.Percent(50) ? RunTimeIndex(builder, 2, load.width)
                                   : RunTimeIndex(builder, load.width + 1, 1);
}

void MaybePrefetch(Builder& builder, const Statement& load) {
  if (load.kind != Statement::kTmaLoad || builder.random().Percent(85)) return;
  Statement prefetch{
      .kind = Statement::kTmaPrefetch, .tensor = load.tensor, .coordinates = load.coordinates};
  DrawCommonOptions(builder, prefetch);
  builder.Add(std::move(prefetch));
}

// So that every byte of the box counts.
void ReadBack(Builder& builder, int tile) {
  const std::optional<int> words =
      LoadSlice(builder, tile, builder.Has(kCooperation) && builder.random().Percent(30));
  if (words && builder.random().Percent(50)) StoreVariable(builder, *words);
}

}  // namespace

Statement MakeLoad(Builder& builder, Engine engine, BoxRequest request, int passes) {
  Random& random = builder.random();
  const Program& program = builder.program();
  const Tile tile = program.tiles[request.tile];
  Statement load{.kind = engine == Engine::kThreads ? Statement::kAsyncLoad : Statement::kTmaLoad,
                 .tile = request.tile};
  request.boxes = std::max(passes, 1);
  if (engine == Engine::kTensorMap) {
    AddMappedTensor(builder, request, load);
  } else {
    AddBuffer(builder, request, engine == Engine::kBulk ? tile.bytes : tile.slice * program.threads,
              load);
  }
  DrawCommonOptions(builder, load);
  if (engine == Engine::kThreads) {
    DrawPieces(builder, load);
  } else if (program.cluster > 1 && random.Percent(60)) {
    load.Set(Option::kMulticast);
  } else if (passes > 0 && HasWholeWarps(builder) && random.Percent(70)) {
    load.Set(program.threads > kWarpSize && random.Percent(60) ? Option::kProducer
                                                               : Option::kRelease);
  }
  if (passes == 0 && random.Percent(50)) load.Set(Option::kLate);
  if (passes > 0) {
    load.index = {passes};
    if (random.Percent(50)) load.index = UniformIndex(builder, passes);
    load.index.offset = std::max(load.index.offset, 1);
  }
  MaybePrefetch(builder, load);
  return load;
}

void AddPipeline(Builder& builder, Statement load, const Scope& scope,
                 const std::function<void(const Scope&)>& fill_block) {
  const Scope inside{.repeats = scope.repeats * load.index.highest(), .may_exit = false};
  builder.pipeline_tiles.push_back(load.tile);
  load.blocks = {NestedBlock(builder,
                             load.Has(Option::kProducer) ? Company::kWarps : Company::kBlock,
                             [&] { fill_block(inside); })};
  builder.pipeline_tiles.pop_back();
  builder.Add(std::move(load));
}

void AddLoad(Builder& builder, const Scope& scope, Engine engine) {
  Random& random = builder.random();
  const bool pipeline = scope.repeats <= 4 && random.Percent(30);
  const int tile = NewTile(builder, false, {.stages = pipeline ? random.Between(1, 4) : 1});
  Statement load = MakeLoad(builder, engine, {tile}, pipeline ? random.Between(2, 6) : 0);
  if (!pipeline) {
    builder.Add(std::move(load));
    if (random.Percent(50)) AddStatements(builder, scope, random.Between(1, 3));
    builder.readable_tile = tile;
    ReadBack(builder, tile);
    return;
  }
  const int words = builder.program().tiles[tile].slice / 4;
  const Operand sums = Contiguous(LoadVariable(builder, Type::kU32, words), words);
  builder.readable_tile = tile;
  AddPipeline(builder, std::move(load), scope, [&](const Scope& inside) {
    // The result depends on each box, and on their order.
    if (const std::optional<int> box = LoadSlice(builder, tile)) {
      builder.Add({.shape = words > 1 ? std::vector{words} : std::vector<int>{},
                   .op = OpTable::Get().Find("mad.lo.u32"),
                   .target = sums,
                   .sources = {sums, Operand::Constant(33), Contiguous(*box, words)}});
    }
    AddStatements(builder, inside, random.Below(5));
  });
  StoreVariable(builder, sums.variable);
}

void AddTileStore(Builder& builder, Engine engine, BoxRequest request) {
  Statement store{
      .kind = Statement::kTmaStore, .tile = request.tile, .reduction = request.reduction};
  request.store = true;
  request.boxes = builder.program().blocks;
  if (engine == Engine::kTensorMap) {
    AddMappedTensor(builder, request, store);
  } else {
    AddBuffer(builder, request, builder.program().tiles[request.tile].bytes, store);
  }
  DrawCommonOptions(builder, store);
  if (builder.random().Percent(50)) store.Set(Option::kLate);
  builder.Add(std::move(store));
}

void AddStore(Builder& builder, Engine engine) {
  Random& random = builder.random();
  const int tile =
      builder.readable_tile && random.Percent(55) ? *builder.readable_tile : NewTile(builder, true);
  FillSlice(builder, tile);
  const auto reduction = static_cast<Reduction>(
      random.Percent(60) ? 0 : random.Pick({1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8}));
  AddTileStore(builder, engine, {.tile = tile, .reduction = reduction});
}

void AddAnyCopy(Builder& builder, const Scope& scope) {
  Random& random = builder.random();
  const Engine engine = random.Pick({Engine::kTensorMap, Engine::kBulk, Engine::kThreads});
  if (engine != Engine::kThreads && random.Percent(40)) {
    AddStore(builder, engine);
  } else {
    AddLoad(builder, scope, engine);
  }
}

}  // namespace warpsmith
