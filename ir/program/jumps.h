// Where control goes that does not follow the nesting of blocks.
#pragma once

#include <span>

#include "ir/program/program.h"

namespace warpsmith::ir {

// How many of the loops around it a break or continue in it may cut a pass of: 0, 1 or 2.
int LoopsLeft(const Statement& statement);
int LoopsLeft(const Block& block);

// The first statements of a loop with a side entry. They are printed twice, and control goes from
// their copy to the rest of the block. Empty for any other loop.
std::span<const Statement> BeforeSideEntry(const LoopStmt& loop);

}  // namespace warpsmith::ir
