// Sequences that compilers match and rewrite, and near misses of them.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

void AddIdiom(Builder& builder);

}  // namespace warpsmith::generators
