// Statements that touch a thread's slice of a tile.
#pragma once

#include "generators/lower/code.h"

namespace warpsmith {

// Where byte `at` of the slice lies in one stage of its tile.
Operand PlaceInStage(Code& code, const MemoryAddress& slice, const Operand& at);
// The shared address, in the stage that threads now see.
Operand SliceAddress(Code& code, const MemoryAddress& address);

void LowerTileAccess(Code& code, const Statement& statement);
void LowerAtomic(Code& code, const AtomicStmt& atomic, const std::optional<Guard>& guard,
                 AtomicStyle style);

// For the start of the kernel: zeros each tile that could be read before it is filled. Says
// whether there was any.
bool ZeroTiles(Code& code);

}  // namespace warpsmith
