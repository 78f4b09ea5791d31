// Tiles, and the loads and stores by which threads reach them and each other.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

// Whether one more tile, of any size that is drawn here, and two more tensors fit the limits.
bool HasRoom(Builder& builder);

// A tainted tile takes any value; another only untainted integers. Sizes of 0 are left to chance.
int NewTile(Builder& builder, bool tainted, ir::Tile shape = {});

// Sends an access to another thread's slice, at times in another block.
void AimAtPeer(Builder& builder, ir::MemoryAddress& address, bool store);

// Loads all of a slice as words, if that is allowed here.
std::optional<int> LoadSlice(Builder& builder, int tile, bool from_peer = false);
// Stores recent values in it.
void FillSlice(Builder& builder, int tile, bool of_peer = false);

}  // namespace warpsmith::generators
