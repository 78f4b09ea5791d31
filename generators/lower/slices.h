// Statements that touch a thread's slice of a tile.
#pragma once

#include "generators/lower/code.h"

namespace warpsmith {

// Where byte `at` of the statement's slice lies in one stage of its tile.
Operand PlaceInStage(Code& code, const Statement& statement, const Operand& at);
// The shared address of byte `index` of the slice, in the stage that threads now see.
Operand SliceAddress(Code& code, const Statement& statement);

void LowerTileAccess(Code& code, const Statement& access);
void LowerAtomic(Code& code, const Statement& atomic);

// For the start of the kernel: zeros each tile that could be read before it is filled. Says
// whether there was any.
bool ZeroTiles(Code& code);

}  // namespace warpsmith
