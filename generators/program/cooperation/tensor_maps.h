// Random tensors and maps that suit a tile, and places to copy from.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

struct BoxRequest {
  int tile = 0;
  bool store = false;
  int boxes = 1;  // That follow each other along the outermost dimension.
  ir::Reduction reduction = ir::Reduction::kNone;
  std::optional<ir::Type> element = {};  // With one, the box is laid out as the tile is swizzled.
};

// These add a tensor, and give `copy` its number and coordinates.
void AddMappedTensor(Builder& builder, const BoxRequest& request, ir::CopyStmt& copy);
void AddBuffer(Builder& builder, const BoxRequest& request, int box_bytes, ir::CopyStmt& copy);

}  // namespace warpsmith::generators
