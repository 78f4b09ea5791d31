#include "generators/tma.h"

#include <algorithm>

#include "generators/memory.h"
#include "generators/operands.h"

namespace warpsmith {
namespace {

// A tensor about the size of the box, so that copies often hang over its edges.
int AddTensor(Builder& builder, TensorShape shape) {
  Random& random = builder.random();
  const int chunk = 16 / SizeOf(shape.element);
  shape.extents = {std::max(chunk, shape.box[0] + (chunk * random.Between(-1, 2))), 0};
  shape.extents[1] = std::max(1, shape.box[1] + random.Between(-2, 4));
  builder.program().tensors.push_back(shape);
  return static_cast<int>(builder.program().tensors.size()) - 1;
}

std::vector<Index> Coordinates(Builder& builder, const TensorShape& shape, bool may_be_negative) {
  Random& random = builder.random();
  std::vector<Index> coordinates;
  for (const int step : {16 / SizeOf(shape.element), 1}) {
    Index coordinate =
        random.Percent(50) ? RunTimeIndex(builder, random.Between(2, 3), step) : Index{};
    coordinate.offset = step * random.Between(may_be_negative ? -1 : 0, 1);
    coordinates.push_back(coordinate);
  }
  return coordinates;
}

}  // namespace

void AddTmaLoad(Builder& builder) {
  Random& random = builder.random();
  Program& program = builder.program();
  const int slice = random.Pick({4, 8, 16, 16, 32});
  const int row_bytes = random.Pick({16, 32, 64, 128});
  const int rows = RoundUp(slice * program.threads, row_bytes) / row_bytes;
  const Type element = Element(random.Pick(builder.swarm().types));
  const TensorShape shape{element, {}, {row_bytes / SizeOf(element), rows}};
  const int tile = static_cast<int>(program.tiles.size());
  program.tiles.push_back({rows * row_bytes, slice});
  builder.Add({.kind = Statement::kTmaLoad,
               .tile = tile,
               .tensor = AddTensor(builder, shape),
               .coordinates = Coordinates(builder, shape, true)});
  builder.readable_tile = tile;
}

void AddTmaStore(Builder& builder) {
  Random& random = builder.random();
  const int tile = builder.readable_tile.value_or(0);
  builder.readable_tile.reset();  // What is stored there may be tainted.
  const int slice = builder.program().tiles[tile].slice;
  for (int at = 0; at < slice && !random.Percent(at == 0 ? 0 : 30);) {
    const auto variable = builder.Choose([&](const Variable& candidate, const Builder::Facts&) {
      return candidate.type != Type::kPred &&
             RoundUp(at, SizeOf(candidate.type)) + SizeOf(candidate.type) <= slice;
    });
    if (!variable) break;
    const Variable held = builder.program().variables[*variable];
    at = RoundUp(at, SizeOf(held.type));
    const int count = std::min(held.size, (slice - at) / SizeOf(held.type));
    const Operand view =
        count > 1 ? RandomView(builder, *variable, {count}) : RandomElement(builder, *variable);
    Statement store = MakeAccess(builder, Statement::kStore, view, count, at == 0 ? slice : at);
    store.space = Space::kTile;
    store.tile = tile;
    store.index.offset = at;
    store.guard = MaybeGuard(builder);
    at += builder.program().AccessBytes(store);
    builder.Add(std::move(store));
  }
  const TensorShape shape = builder.program().tensors.back();
  builder.Add({.kind = Statement::kTmaStore,
               .tile = tile,
               .tensor = AddTensor(builder, shape),
               .coordinates = Coordinates(builder, shape, false)});
}

}  // namespace warpsmith
