// Random tensors and maps that suit a tile, and places to copy from.

#include <algorithm>

#include "generators/program/cooperation/tma.h"
#include "generators/program/operands.h"

namespace warpsmith::generators {
namespace {

constexpr int64_t kMostTensorBytes = 24 << 10;

void DrawElement(const BoxRequest& request, Random& random, ir::TensorShape& shape) {
  do {
    SetElementCode(shape, random.Below(13));
  } while (request.reduction != ir::Reduction::kNone &&
           !CopyReduces(request.reduction, shape.element));
  if (request.element) shape = {*request.element};
}

// Shares `rows` out among the dimensions after the first.
void DrawTiledBox(int rows, Random& random, ir::TensorShape& shape) {
  for (int i = 1; i < shape.rank(); ++i) {
    int visits = i + 1 == shape.rank() ? rows : random.Pick({1, 2, 2, 3, 4, 8});
    if (rows % visits != 0 || (shape.interleave != 0 && i == shape.rank() - 2)) visits = 1;
    rows /= visits;
    shape.box.push_back((visits * shape.step(i)) - random.Below(shape.step(i)));
  }
}

void DrawCorners(bool store, Random& random, ir::TensorShape& shape) {
  for (int i = 0; i < shape.rank() - 2; ++i) {
    shape.lower.push_back(store ? random.Pick({0, 0, 1}) : random.Pick({0, 0, -1, -1, -2, 1}));
    shape.upper.push_back(store ? random.Pick({0, 0, -1}) : random.Pick({0, 0, -1, -1, -2, 1, 2}));
  }
}

// A tensor about the size of its boxes, so that copies often hang over its edges.
void DrawExtents(int boxes, Random& random, ir::TensorShape& shape) {
  const int chunk = shape.interleave != 0 ? 1 : ir::kChunkBytes / SizeOf(shape.element);
  int pixels = 1;
  for (int i = 0; i < shape.rank(); ++i) {
    const bool outermost = i + 1 == shape.rank();
    int& extent = shape.extents[i];
    if (!shape.im2col() || (i == 0 && shape.interleave == 0)) {
      extent = shape.box[i] * (outermost ? boxes : 1);
    } else {
      extent = outermost ? (shape.box[1] / pixels) + boxes : random.Between(2, 5);
      pixels *= extent;
    }
    if (random.Percent(150 / shape.rank())) extent += (i == 0 ? chunk : 1) * random.Between(-1, 2);
    if (i == 0 && random.Percent(15)) extent -= random.Below(chunk);
  }
  if (shape.rank() == 1 || std::ranges::min(shape.extents) < 1 || random.Percent(65)) return;
  int64_t pitch = shape.pitch(1);
  for (int i = 1; i < shape.rank() && pitch <= kMostTensorBytes; pitch *= shape.extents[i++]) {
    pitch += random.Percent(50) ? std::max(ir::kChunkBytes, shape.interleave) : 0;
    shape.pitches.push_back(static_cast<int>(pitch));
  }
}

// What comes out may break a rule.
ir::TensorShape DrawShape(const ir::Tile& tile, const BoxRequest& request, bool im2col,
                          Random& random) {
  ir::TensorShape shape;
  DrawElement(request, random, shape);
  const bool plain = request.element.has_value();
  shape.extents.resize(im2col ? random.Between(3, 5) : random.Pick({1, 2, 2, 2, 3, 3, 4, 5}));
  shape.swizzle = plain || random.Percent(80) ? tile.swizzle : random.Pick({0, 32, 64, 128});
  if (!plain && shape.rank() >= 3 && random.Percent(25))
    shape.interleave = shape.swizzle == 32 ? random.Pick({16, 32, 32}) : 16;
  for (int i = random.Percent(25) ? shape.rank() : 0; i > 0; --i)
    shape.steps.push_back(random.Pick({1, 1, 2, 2, 3, 8}));
  shape.promotion = random.Pick({0, 0, 64, 128, 256});
  shape.nan_fill = !plain && IsFloat(shape.element) && random.Percent(50) ? 1 : 0;
  int row = random.Pick({16, 32, 48, 64, 128, 256});
  if (shape.rank() == 1)
    row = std::min(tile.bytes / ir::kChunkBytes * ir::kChunkBytes, 256 * SizeOf(shape.element));
  if (shape.swizzle != 0 && shape.interleave == 0)
    row = !plain && random.Percent(15)
              ? ir::kChunkBytes * random.Between(1, shape.swizzle / ir::kChunkBytes)
              : shape.swizzle;
  if (shape.interleave != 0) row = im2col ? shape.interleave : random.Pick({16, 32});
  shape.box = {row / SizeOf(shape.element)};
  ir::TensorShape one_row = shape;
  one_row.box.resize(im2col ? 2 : shape.rank(), 1);
  if (im2col) one_row.lower = {0};
  const int64_t row_pitch = shape.interleave != 0 ? one_row.box_bytes() : one_row.tile_bytes();
  const int rows = std::max(1, static_cast<int>(tile.bytes / row_pitch));
  if (im2col) {
    shape.box.push_back(rows);
    DrawCorners(request.store, random, shape);
  } else {
    DrawTiledBox(rows, random, shape);
  }
  DrawExtents(request.boxes, random, shape);
  return shape;
}

ir::TensorShape DrawValidShape(const ir::Tile& tile, const BoxRequest& request, bool im2col,
                               Random& random) {
  while (true) {
    ir::TensorShape shape = DrawShape(tile, request, im2col, random);
    if (CheckTensorShape(shape).ok() && shape.bytes() <= kMostTensorBytes &&
        shape.tile_bytes() <= tile.bytes && (!request.element || shape.tile_bytes() == tile.bytes))
      return shape;
  }
}

ir::Tensor DrawForAtom(const ir::Language& language, const ir::Tile& tile,
                       const BoxRequest& request, Random& random) {
  while (true) {
    ir::TensorShape shape = DrawValidShape(tile, request, false, random);
    shape.promotion = shape.nan_fill = 0;
    if (language.has_tma_atom(shape))
      return {shape, random.Percent(60) ? ir::Tensor::kParameter : ir::Tensor::kOverride};
  }
}

// As real kernels do, mostly change only where the tensor is and how large.
ir::TensorShape DrawOriginal(const ir::Tile& tile, const ir::TensorShape& shape, bool may_fault,
                             Random& random) {
  if (random.Percent(50)) {
    ir::TensorShape any = DrawValidShape(tile, {}, false, random);
    // ptxas cannot edit a tf32 map into another type, and that mostly faults.
    if (any.element != ir::Type::kTf32 || may_fault) return any;
  }
  ir::TensorShape original = shape;
  original.pitches.clear();
  for (int& extent : original.extents)
    extent = random.Percent(50) ? extent : random.Between(1, extent);
  return original;
}

// From `lowest` to at most `highest`, in steps.
ir::Index Coordinate(Builder& builder, int lowest, int highest, int step) {
  Random& random = builder.random();
  const int start = lowest + random.Below(highest - lowest + 1);
  ir::Index index = start < highest && random.Percent(40)
                        ? RunTimeIndex(builder, highest - start + 1, step)
                        : ir::Index{};
  index.offset = start * step;
  return index;
}

std::vector<ir::Index> Coordinates(Builder& builder, const ir::TensorShape& shape, bool store) {
  Random& random = builder.random();
  std::vector<ir::Index> coordinates(shape.rank() + (store ? 0 : shape.lower.size()));
  for (int i = 0; i < std::ssize(coordinates); ++i) {
    const int spatial = i - shape.first_spatial();
    const int step =
        i == 0 ? std::max<int>(1, ir::kChunkBytes / static_cast<int>(shape.pitch(0))) : 1;
    if (i >= shape.rank()) {
      coordinates[i] = Coordinate(builder, 0, random.Below(3), 1);
    } else if (spatial >= 0 && spatial < std::ssize(shape.lower)) {
      coordinates[i] =
          Coordinate(builder, shape.lower[spatial], shape.extents[i] + shape.upper[spatial] - 1, 1);
    } else if (random.Percent(2)) {
      coordinates[i] = {step * (store || random.Percent(50) ? 1000 : -1000)};
    } else if (random.Percent(130 / shape.rank())) {
      coordinates[i] = Coordinate(builder, store ? 0 : -1, 1, step);
    }
  }
  return coordinates;
}

ir::Tensor DrawTensor(Builder& builder, const BoxRequest& request) {
  Random& random = builder.random();
  const ir::Program& program = builder.program();
  const ir::Tile tile = program.tiles[request.tile];
  if (builder.build.language->has_tma_atom != nullptr)
    return DrawForAtom(*builder.build.language, tile, request, random);
  const bool im2col =
      !request.element && random.Percent(20) && (!request.store || program.blocks == 1);
  ir::Tensor tensor{
      DrawValidShape(tile, request, im2col, random),
      random.Pick({ir::Tensor::kParameter, ir::Tensor::kParameter, ir::Tensor::kParameter,
                   ir::Tensor::kConstant, ir::Tensor::kGlobal, ir::Tensor::kEdited})};
  if (!builder.request.AllowsMapIn(tensor.home, builder.build.arch) ||
      (im2col && tensor.home == ir::Tensor::kEdited))
    tensor.home = ir::Tensor::kGlobal;
  if (tensor.home == ir::Tensor::kEdited)
    tensor.original = DrawOriginal(tile, tensor.shape, builder.request.faults, random);
  return tensor;
}

}  // namespace

void AddMappedTensor(Builder& builder, const BoxRequest& request, ir::CopyStmt& copy) {
  const ir::Tensor tensor = DrawTensor(builder, request);
  copy.tensor = static_cast<int>(builder.program().tensors.size());
  builder.program().tensors.push_back(tensor);
  copy.coordinates = Coordinates(builder, tensor.shape, request.store);
}

void AddBuffer(Builder& builder, const BoxRequest& request, int box_bytes, ir::CopyStmt& copy) {
  ir::TensorShape shape;
  DrawElement(request, builder.random(), shape);
  shape = {shape.element == ir::Type::kTf32 && !request.element ? ir::Type::kF32 : shape.element};
  const int chunk = ir::kChunkBytes / SizeOf(shape.element);
  shape.box = {box_bytes / SizeOf(shape.element)};
  shape.extents = {request.boxes * (shape.box[0] + (2 * chunk))};
  copy.tensor = static_cast<int>(builder.program().tensors.size());
  builder.program().tensors.push_back({shape, ir::Tensor::kNoMap});
  copy.coordinates = {Coordinate(builder, 0, 2, chunk)};
}

}  // namespace warpsmith::generators
