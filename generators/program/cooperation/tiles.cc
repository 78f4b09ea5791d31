#include "generators/program/cooperation/tiles.h"

#include <algorithm>

#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/program/verify.h"

namespace warpsmith::generators {
namespace {

constexpr int kMostTileBytes = 16 << 10;  // With all its stages.

ir::Index Distance(Builder& builder, int count, bool uniform) {
  Random& random = builder.random();
  if (random.Percent(50)) return {random.Between(1, count - 1)};
  return uniform ? UniformIndex(builder, count) : RunTimeIndex(builder, count, 1);
}

}  // namespace

bool HasRoom(Builder& builder) {
  const ir::Program& program = builder.program();
  int bytes = kMostTileBytes;
  for (const ir::Tile& tile : program.tiles) bytes += RoundUp(tile.bytes, 1024) * tile.stages;
  return program.tiles.size() < 6 && program.tensors.size() < 6 && bytes <= ir::kMaxTileBytes;
}

int NewTile(Builder& builder, bool tainted, ir::Tile shape) {
  Random& random = builder.random();
  ir::Program& program = builder.program();
  if (shape.slice == 0) shape.slice = random.Pick({4, 8, 16, 16, 16, 32});
  if (shape.bytes == 0) {
    if (shape.swizzle == 0) shape.swizzle = random.Pick({0, 0, 0, 32, 64, 128});
    shape.bytes = RoundUp(shape.slice * program.threads, std::max(shape.swizzle, ir::kChunkBytes));
  }
  shape.stages = std::clamp(kMostTileBytes / RoundUp(shape.bytes, 1024), 1, shape.stages);
  program.tiles.push_back(shape);
  builder.tainted_tiles.push_back(tainted);
  return static_cast<int>(program.tiles.size()) - 1;
}

void AimAtPeer(Builder& builder, ir::MemoryAddress& address, bool store) {
  Random& random = builder.random();
  const ir::Program& program = builder.program();
  const bool remote =
      program.cluster > 1 && builder.company >= ir::Company::kLanes && random.Percent(60);
  if (remote) address.rank = Distance(builder, program.cluster, store);
  if (remote && random.Percent(50)) return;
  address.peer = Distance(builder, random.Pick({2, 8, program.threads}), store);
  address.absolute = !store && random.Percent(30);
}

std::optional<int> LoadSlice(Builder& builder, int tile, bool from_peer) {
  const int slice = builder.program().tiles[tile].slice;
  ir::MemoryAddress from{ir::Space::kTile, tile};
  if (from_peer) AimAtPeer(builder, from, false);
  if (!builder.MayUse({ir::LoadStmt{{.address = from}}})) return std::nullopt;
  const int words = builder.NewVariable(ir::Type::kU32, slice / 4, builder.tainted_tiles[tile]);
  builder.Add(
      ir::LoadStmt{MakeAccess(builder, Contiguous(words, slice / 4), slice / 4, from, slice)});
  return words;
}

void FillSlice(Builder& builder, int tile, bool of_peer) {
  Random& random = builder.random();
  const int slice = builder.program().tiles[tile].slice;
  const bool takes_all = builder.tainted_tiles[tile];
  for (int at = 0; at < slice && !random.Percent(at == 0 ? 0 : 30);) {
    const auto variable = builder.Choose([&](const Candidate& one) {
      return one.type != ir::Type::kPred && (takes_all || (IsInteger(one.type) && !one.tainted)) &&
             RoundUp(at, SizeOf(one.type)) + SizeOf(one.type) <= slice;
    });
    if (!variable) break;
    const ir::Variable held = builder.program().variables[*variable];
    at = RoundUp(at, SizeOf(held.type));
    const int count = std::min(held.size, (slice - at) / SizeOf(held.type));
    const ir::Operand view =
        count > 1 ? RandomView(builder, *variable, {count}) : RandomElement(builder, *variable);
    ir::StoreStmt store{
        MakeAccess(builder, view, count, {ir::Space::kTile, tile, {at}}, at == 0 ? slice : at)};
    const std::optional<ir::Guard> guard = MaybeGuard(builder);
    if (of_peer) AimAtPeer(builder, store.address, true);
    at += builder.program().AccessBytes(store);
    if (builder.MayUse({store})) builder.Add(std::move(store), guard);
  }
}

}  // namespace warpsmith::generators
