// A tile that TMA brings in, the threads read and rewrite, and TMA takes out again.
#pragma once

#include "generators/builder.h"

namespace warpsmith {

// Loads a new tile, and lets later loads read it.
void AddTmaLoad(Builder& builder);

// Stores some values in that tile and copies it to a new tensor.
void AddTmaStore(Builder& builder);

}  // namespace warpsmith
