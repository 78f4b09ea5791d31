// Copies between tensors and tiles, and pipelines of them. All threads must reach each one, and the
// caller sees to it that there is room.
#pragma once

#include "generators/program/control.h"
#include "generators/program/cooperation/tensor_maps.h"

namespace warpsmith::generators {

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
