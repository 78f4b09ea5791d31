// Copies between tensors and tiles, and pipelines of them. All threads must reach each one, and the
// caller sees to it that there is room.
#pragma once

#include "generators/program/control.h"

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

enum class Engine : uint8_t { kTensorMap, kBulk, kThreads };

// A load of the request's tile, not yet added. With `passes`, it is a pipeline whose body is
// empty.
ir::Statement MakeLoad(Builder& builder, Engine engine, BoxRequest request, int passes = 0);
// Adds it with what `fill_block` generates as its block.
void AddPipeline(Builder& builder, ir::Statement load, const Scope& scope,
                 const std::function<void(const Scope&)>& fill_block);

// Into a new tile, which later loads may read.
void AddLoad(Builder& builder, const Scope& scope, Engine engine);
void AddTileStore(Builder& builder, Engine engine, BoxRequest request);
// Of recent values.
void AddStore(Builder& builder, Engine engine);
void AddAnyCopy(Builder& builder, const Scope& scope);

}  // namespace warpsmith::generators
