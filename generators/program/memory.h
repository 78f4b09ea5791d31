// Loads that bring values in and stores that take them out.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

// Loads a new variable of `size` elements, and returns it.
int LoadVariable(Builder& builder, ir::Type type, int size = 1, bool uniform = false);

// Stores all of `variable` in the output record.
void StoreVariable(Builder& builder, int variable);

// Stores every value of the current block that nothing has read yet.
void StoreUnused(Builder& builder);

// A load or store of `count` elements of `view`, with a width that suits `room` bytes.
ir::AccessStmt MakeAccess(Builder& builder, const ir::Operand& view, int count,
                          const ir::MemoryAddress& address, int room = 16);

}  // namespace warpsmith::generators
